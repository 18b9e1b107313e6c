// The pieces of clover.out. Benchmark harnesses match these lines, leading spaces and all.
#pragma once

#include <filesystem>
#include <string>

#include "apps/hydro/deck/config.h"
#include "apps/hydro/solver/solver.h"
#include "common/run/report.h"

namespace tercet::hydro::clover_out {

std::string banner(const Config& config, const Block& block, int ranks, int threads);

// `time` is the time before the step.
std::string step_line(int step, double time, double dt, const Grid& grid);

// The bytes of an earlier clover.out up to the end of a step's line, or 0 if it has no such line.
std::size_t length_through_step(const std::filesystem::path& path, int step);

std::string timing_lines(double wall_seconds, double last_step_seconds, int steps, Index cells);
std::string totals_table(int step, double time, const Totals& totals);
std::string verdict_lines(int test_problem, const Check& kinetic_energy);
std::string closing_lines(double wall_seconds, double first_step_overhead);
std::string profile_table(const Report& report);

}  // namespace tercet::hydro::clover_out
