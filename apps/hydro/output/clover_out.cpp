#include "apps/hydro/output/clover_out.h"

#include <fmt/format.h>

#include <cmath>

#include "apps/hydro/deck/deck.h"
#include "apps/hydro/output/fortran_format.h"
#include "apps/hydro/solver/snapshot.h"
#include "common/base/files.h"

namespace tercet::hydro::clover_out {
namespace {

// Always in fixed notation, since Ramble's pattern would drop an exponent.
std::string wall_clock(double seconds) { return fmt::format(" Wall clock {:21.16f}\n", seconds); }

std::string step_line_start(int step) { return fmt::format(" Step {:7} time ", step); }

}  // namespace

std::string banner(const Config& config, const Block& block, int ranks, int threads) {
  return fmt::format(
      "\nClover Version    1.300\n"
      "   {}\n"
      "   Task Count {:6}\n"
      " Thread Count: {:5}\n\n"
      " The settings of this run, from {}:\n\n{}\n"
      " The mesh is cut into {} by {} blocks.\n",
      program_version("hydro"), ranks, threads, config.deck_name, format_deck(config),
      block.decomposition().columns(), block.decomposition().rows());
}

// The control, the cell and its place are constants in CloverLeaf too.
std::string step_line(int step, double time, double dt, const Grid& grid) {
  return fmt::format(
      "{}{:11.7f} control    sound    timestep  {:9.2E}       1,       1 x {:9.2E} y "
      "{:9.2E}\n",
      step_line_start(step), time, dt, x_of(grid, 0.5), y_of(grid, 0.5));
}

std::size_t length_through_step(const std::filesystem::path& path, int step) {
  const std::string start = step_line_start(step);
  bool found = false;
  const std::size_t length = length_of_lines(path, [&](std::string_view line) {
    if (found) return false;
    found = line.starts_with(start);
    return true;
  });
  return found ? length : 0;
}

std::string timing_lines(double wall_seconds, double last_step_seconds, int steps, Index cells) {
  const auto count = static_cast<double>(cells);
  return fmt::format("{} Average time per cell {}\n Step time per cell    {}\n",
                     wall_clock(wall_seconds), fortran_list(wall_seconds / (steps * count)),
                     fortran_list(last_step_seconds / count));
}

std::string totals_table(int step, double time, const Totals& totals) {
  std::string text = fmt::format("\n Time {}\n{:13}", fortran_list(time), "");
  for (const char* heading : {"Volume", "Mass", "Density", "Pressure", "Internal Energy",
                              "Kinetic Energy", "Total Energy"}) {
    text += fmt::format("{:>16}", heading);
  }
  text += fmt::format("\n step: {:6}", step);
  for (const double value : {totals.volume, totals.mass, totals.mass / totals.volume,
                             totals.pressure, totals.internal_energy, totals.kinetic_energy,
                             totals.internal_energy + totals.kinetic_energy}) {
    text += fortran_e(value, 16, 4);
  }
  return text + "\n\n";
}

std::string verdict_lines(int test_problem, const Check& kinetic_energy) {
  const double percent = std::abs(100 * (kinetic_energy.value / kinetic_energy.expected) - 100);
  return fmt::format(
      "Test problem{:4} is within{}% of the expected solution\n"
      " This test is considered {}",
      test_problem, fortran_e(percent, 16, 7), kinetic_energy.passed() ? "PASSED" : "NOT PASSED");
}

std::string closing_lines(double wall_seconds, double first_step_overhead) {
  return fmt::format("\n Calculation complete\n Clover is finishing\n{} First step overhead {}\n",
                     wall_clock(wall_seconds), fortran_list(first_step_overhead));
}

std::string profile_table(const Report& report) {
  std::string text = fmt::format("\n{:<23}{:>16}{:>16}\n", "Profiler Output", "Time", "Percentage");
  const auto add_row = [&](std::string_view name, double seconds) {
    text += fmt::format("{:<22}:{:16.4f}{:16.4f}\n", name, seconds,
                        100 * seconds / report.step_seconds);
  };
  double total = 0;
  for (const auto& [name, timer] : report.kernels) {
    add_row(name, timer.seconds);
    total += timer.seconds;
  }
  add_row("Total", total);
  add_row("The Rest", report.step_seconds - total);
  return text;
}

}  // namespace tercet::hydro::clover_out
