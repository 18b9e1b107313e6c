// The interface that each backend implements: memory, launches and their timers.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "common/device/language/types.h"
#include "common/device/module.h"

namespace tercet {

enum class Backend { cpu, opencl, cuda };

inline constexpr std::array all_backends{Backend::cpu, Backend::opencl, Backend::cuda};

std::string_view backend_name(Backend backend);

struct DeviceInfo {
  Backend backend = Backend::cpu;
  int index = 0;  // among the backend's devices
  std::string name;
  bool is_gpu = false;  // otherwise its memory is the host's
  std::size_t memory_bytes = 0;
  std::string driver;  // its version
};

// What a launch should look like on a device.
struct DeviceShape {
  // GPU shape: a team is many lanes with one value each. Otherwise it is one lane with a SIMD pack.
  bool many_lanes = false;
  int pack_width = 1;          // doubles in a Pack
  int warp = 1;                // lanes that execute together
  int units = 1;               // cores or multiprocessors
  Index max_team_scratch = 0;  // doubles
  Index scratch_per_unit = 0;  // doubles, shared by the teams resident on one unit
};

// Lanes per team as the user asks, by kernel name. The empty name stands for every kernel.
using TeamSizes = std::map<std::string, int, std::less<>>;

// A launch of `count` teams. Each has `scratch` doubles, and never fewer than it has lanes.
struct Teams {
  Index count = 0;
  int size = 0;  // lanes, where the shape has many and the user has not chosen; 0 for the default
  int size_limit = 0;  // if not 0, holds even against the user's choice
  Index scratch = 0;
  Index points = 0;  // its units of work, and how many values of each array of reals it moves
  // For arrays of unequal lengths: the share that it moves of each, lists of indices included.
  double array_share = 0;
};

// The same launch with more work at each point. It must have an array_share.
inline Teams with_work(Teams teams, Index factor) {
  teams.points *= factor;
  return teams;
}

struct KernelTimer {
  Index calls = 0;
  double seconds = 0;  // measured only when profiling
  double bytes = 0;
  double points = 0;
};

using KernelTimers = std::map<std::string_view, KernelTimer>;

// Memory on a device, zeroed at first. Copies wait for earlier launches, and return when done.
class Allocation {
 public:
  Allocation() = default;
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  virtual ~Allocation() = default;

  // What the backend's kernels take: an address or a cl_mem.
  [[nodiscard]] virtual void* handle() const = 0;
  virtual void write(std::size_t offset, std::span<const std::byte> bytes) = 0;
  virtual void read(std::size_t offset, std::span<std::byte> bytes) const = 0;
};

// One argument of a launch. An array points at a View whose data is an Allocation's handle.
struct Argument {
  const void* value;
  std::size_t size;
  bool is_array;
};

// A launch with its types erased. launch() in launch.h makes these.
struct Launch {
  KernelId kernel;
  Teams teams;
  std::span<const Argument> arguments;
  CpuEntry run_team_on_cpu;
  double bytes;
};

class Device {
 public:
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const DeviceShape& shape() const { return shape_; }

  // The lanes that a launch of the kernel gets if it asks for `preferred`.
  [[nodiscard]] int team_size(KernelId kernel, int preferred = 0) const;

  virtual std::unique_ptr<Allocation> allocate(std::size_t bytes) = 0;

  // Builds a module now, and throws InputError if a team size that the user chose does not fit it.
  // A launch does this too, but a rank that fails there cannot tell the others.
  void prepare(const KernelModule& module);

  // Queues a kernel. Kernels run in the order of their launches.
  void submit(Launch launch);

  // Waits for all launches.
  virtual void synchronize() = 0;

  // Clears the timers. To measure `seconds`, each later launch is waited for.
  void restart_timers(bool measure_seconds);
  // Leaves launches out of the timers, as those for output should be.
  void pause_timers(bool paused) { timers_paused_ = paused; }
  [[nodiscard]] const KernelTimers& timers() const { return timers_; }

 protected:
  Device(DeviceInfo info, DeviceShape shape, TeamSizes team_sizes);

 private:
  // Readies a module's kernels, and returns the most lanes that each can have.
  virtual std::vector<int> build(const KernelModule& module) = 0;
  virtual void enqueue(const Launch& launch) = 0;

  [[nodiscard]] std::optional<int> chosen_team_size(std::string_view kernel) const;

  DeviceInfo info_;
  DeviceShape shape_;
  TeamSizes team_sizes_;
  std::set<const KernelModule*> prepared_;
  KernelTimers timers_;
  bool measure_seconds_ = false;
  bool timers_paused_ = false;
};

}  // namespace tercet
