// What mpirun, srun and their kin tell a process about its job.
#pragma once

namespace tercet {

// Whether a launcher says that it started this task with others.
bool has_fellow_tasks();

// False for a plain run, also within a batch script, and for a job that is known to have one task.
bool may_have_fellow_tasks();

}  // namespace tercet
