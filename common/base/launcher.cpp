#include "common/base/launcher.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

namespace tercet {

namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

bool has_silent_launcher() {
  return std::ranges::any_of(std::array{"PALS_RANKID", "ALPS_APP_PE", "PMI_PORT"}, is_set);
}

constexpr std::array rank_names{"PALS_RANKID", "ALPS_APP_PE", "PMIX_RANK", "PMI_RANK",
                                "MPIRUN_RANK"};

std::optional<int> count_in(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr) return std::nullopt;
  return static_cast<int>(std::strtol(text, nullptr, 10));
}

// An MPI launcher comes before Slurm's count, which may be that of the step that holds its daemons.
std::optional<int> launched_tasks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE"}) {
    if (is_set(name)) return count_in(name);
  }
  return has_silent_launcher() ? std::nullopt : count_in("SLURM_STEP_NUM_TASKS");
}

}  // namespace

// A launcher that gives no count still shows that there are others by a rank above 0.
bool has_fellow_tasks() {
  if (const std::optional<int> tasks = launched_tasks()) return *tasks > 1;
  return count_in("PALS_LOCAL_SIZE") > 1 ||
         std::ranges::any_of(rank_names, [](const char* name) { return count_in(name) > 0; });
}

bool may_have_fellow_tasks() {
  if (const std::optional<int> tasks = launched_tasks()) return *tasks != 1;
  return has_silent_launcher() || std::ranges::any_of(rank_names, is_set);
}

}  // namespace tercet
