// What mpirun, srun and their kin tell a process about its job.
#pragma once

#include <optional>

namespace tercet {

// How many tasks were started together, if a launcher says.
std::optional<int> launched_tasks();

// False for a plain run, also within a batch script, and for a job that is known to have one task.
bool may_have_fellow_tasks();

}  // namespace tercet
