// CloverLeaf's published test problems, each of which is judged by its final kinetic energy.
#pragma once

#include <optional>
#include <string_view>

namespace tercet::hydro {

// Problems 1 to 5 are from UK-MAC/CloverLeaf_ref, and the others from UoB-HPC/CloverLeaf.
constexpr std::optional<double> published_kinetic_energy(int test_problem) {
  switch (test_problem) {
    case 1:
      return 1.82280367310258;
    case 2:
      return 1.19316898756307;
    case 3:
      return 2.58984003503994;
    case 4:
      return 0.307475452287895;
    case 5:
      return 4.85350315783719;
    case 168:
      return 0.02465082;
    case 287:
      return 0.6062609;
    case 487:
      return 0.6088288;
    default:
      return std::nullopt;
  }
}

// The published check allows 0.001 percent.
constexpr double test_problem_tolerance = 1e-5;

// What runs when there is no deck.
constexpr std::string_view built_in_deck = R"(! Test problem 1: a shock tube on ten by two cells.
*clover
state 1 density=0.2 energy=1
state 2 density=1 energy=2.5 geometry=rectangle xmin=0 xmax=5 ymin=0 ymax=2
x_cells=10 y_cells=2
xmin=0 xmax=10 ymin=0 ymax=2
initial_timestep=0.04 max_timestep=0.04
end_time=3
test_problem=1
*endclover
)";

}  // namespace tercet::hydro
