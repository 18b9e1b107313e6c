#include "apps/hydro/output/problem_3.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/hydro/deck/deck.h"
#include "apps/hydro/deck/test_problems.h"

namespace tercet::hydro {
namespace {

struct EarlyValue {
  int step;
  const char* name;
  double Totals::* total;  // null for the time, which sums every step's limit
  double expected;
};

// From UK-MAC/CloverLeaf_ref at 0fdb917, built by gfortran 12 with -O3 -mavx2 and with its totals
// summed in quadruple precision. Five builds agree on each of these to 4e-15.
constexpr auto early_values = std::to_array<EarlyValue>(
    {{400, "time", nullptr, 2.3411796555320254},
     {400, "mass", &Totals::mass, 27.999999999999996},
     {400, "internal_energy", &Totals::internal_energy, 38.33594527180965},
     {400, "kinetic_energy", &Totals::kinetic_energy, 4.599259365448845},
     {1100, "time", nullptr, 6.394856263641062},
     {1100, "mass", &Totals::mass, 27.999832974014907}});

// Floats end up to 1.3e-7 from them.
double early_tolerance(bool has_floats) { return has_floats ? 1e-6 : 1e-12; }

// The farthest that one of six builds of CloverLeaf_ref ends from the published kinetic energy.
constexpr double final_spread = 6.4e-4;

constexpr std::string_view problem_3 = R"(
state 1 density=0.2 energy=1
state 2 density=1 energy=2.5 geometry=rectangle xmin=0 xmax=5 ymin=0 ymax=2
x_cells=960 y_cells=960 xmax=10 ymax=10
initial_timestep=0.04 max_timestep=0.04 end_step=2955 end_time=16)";

}  // namespace

bool Problem3Checks::apply_to(const Config& config) {
  return config.controls.test_problem == 3 ||
         (config.controls.test_problem == 0 && config.problem == parse_deck(problem_3, "").problem);
}

Problem3Checks::Problem3Checks(const ArrayReader* restart) {
  if (restart != nullptr && restart->has_array("early_values"))
    values_ = restart->read("early_values");
  values_.resize(early_values.size());
}

void Problem3Checks::observe(Solver& solver) {
  const int step = solver.step_number();
  if (std::ranges::count(early_values, step, &EarlyValue::step) == 0) return;
  const Totals totals = solver.totals();
  for (std::size_t k = 0; const EarlyValue& early : early_values) {
    if (early.step == step)
      values_[k] = early.total != nullptr ? totals.*early.total : solver.time();
    ++k;
  }
}

std::vector<Check> Problem3Checks::checks(const Totals& last, bool has_floats) const {
  std::vector<Check> found;
  for (std::size_t k = 0; const EarlyValue& early : early_values) {
    if (const double value = values_[k++]; value != 0) {
      found.push_back({fmt::format("{}_at_step_{}", early.name, early.step), value, early.expected,
                       early_tolerance(has_floats) * early.expected, "CloverLeaf_ref"});
    }
  }
  const double published = published_kinetic_energy(3).value_or(0);
  found.push_back({"kinetic_energy", last.kinetic_energy, published, final_spread * published,
                   "test_problem 3"});
  return found;
}

std::string Problem3Checks::explanation(bool has_floats) const {
  const bool has_early = std::ranges::count(values_, 0.0) < std::ssize(values_);
  return fmt::format(
      "test problem 3 amplifies rounding, so the verdict rests on {}the final energy, to the "
      "{:.1e} "
      "by which CloverLeaf_ref's own builds differ",
      has_early ? fmt::format("the state before that, to {}, and on ", early_tolerance(has_floats))
                : "",
      final_spread);
}

}  // namespace tercet::hydro
