#include "common/base/launcher.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace tercet {

namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

bool has_silent_launcher() {
  return std::ranges::any_of(std::array{"PALS_RANKID", "ALPS_APP_PE", "PMI_PORT"}, is_set);
}

}  // namespace

// An MPI launcher comes before Slurm's count, which may be that of the step that holds its daemons.
std::optional<int> launched_tasks() {
  const auto count_in = [](const char* name) -> std::optional<int> {
    const char* text = std::getenv(name);
    if (text == nullptr) return std::nullopt;
    return static_cast<int>(std::strtol(text, nullptr, 10));
  };
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE"}) {
    if (is_set(name)) return count_in(name);
  }
  return has_silent_launcher() ? std::nullopt : count_in("SLURM_STEP_NUM_TASKS");
}

bool may_have_fellow_tasks() {
  if (const std::optional<int> tasks = launched_tasks()) return *tasks != 1;
  return has_silent_launcher() ||
         std::ranges::any_of(std::array{"PMIX_RANK", "PMI_RANK", "MPIRUN_RANK"}, is_set);
}

}  // namespace tercet
