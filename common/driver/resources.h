// Fitting a run to the machine: threads and the device. All of it is collective.
#pragma once

#include "common/device/backends.h"
#include "common/device/cores.h"
#include "common/run/app.h"

namespace tercet {

// OMP_NUM_THREADS if it is set, otherwise this rank's share of the cores. It holds for the host's
// own parallel loops too, which would otherwise take every core in each rank.
int choose_threads(const CoreShare& cores);

// Keeps each of several ranks, with all that it starts, to its own cores. Returns those that it may
// use.
Cores pin_rank(const RunContext& run, const CoreShare& cores);

// The same for its threads, which must not start others afterwards.
void pin_threads(const RunContext& run, const CoreShare& cores);

// It is a finding if a launcher started several tasks that have not become the ranks of one run.
void check_launcher(const Communicator& world, Console& console);

// The one that the options name, or else the deck. Not collective.
DeviceInfo choose_device(const Options& options, const DeviceOptions& device_options,
                         const Case::Facts& facts);

// Throws InputError if several ranks on the backend cannot take the route that is asked for.
void require_route(const Options& options, Backend backend);

// The route that --staging-buffer asks for, and throws if the backend cannot take it. By default a
// GPU's halos are staged. MPI is never asked whether it takes a GPU's memory: its queries tell how
// it was built and not what this job's transport can do, and MPICH 3.4 aborts in them.
Route choose_route(const RunContext& run, const DeviceInfo& device);

// Opens the device and builds the run's kernels. Throws if --team-size names a kernel that is not
// among them.
std::unique_ptr<Device> ready_device(const RunContext& run, const DeviceInfo& info,
                                     const DeviceOptions& options,
                                     std::vector<const KernelModule*> modules);

}  // namespace tercet
