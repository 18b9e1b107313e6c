#include "common/base/launcher.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

namespace tercet {

// An MPI launcher comes before Slurm's count, which may be that of the step that holds its daemons.
bool may_have_fellow_tasks() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE"}) {
    if (const char* count = std::getenv(name)) return std::string_view(count) != "1";
  }
  if (std::ranges::any_of(std::array{"PALS_RANKID", "ALPS_APP_PE", "PMI_PORT"}, is_set)) {
    return true;
  }
  if (const char* count = std::getenv("SLURM_STEP_NUM_TASKS")) {
    return std::string_view(count) != "1";
  }
  return std::ranges::any_of(std::array{"PMIX_RANK", "PMI_RANK", "MPIRUN_RANK"}, is_set);
}

}  // namespace tercet
