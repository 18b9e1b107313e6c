// The interface that each backend implements: memory, queues, launches and their timers.
#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/types.h"
#include "common/device/backend_table.h"
#include "common/device/module.h"
#include "common/device/staging.h"

namespace tercet {

// What tells a GPU from the others of its node. Its index cannot, since a scheduler may show each
// rank only its own.
struct GpuIdentity {
  std::string text;      // a UUID or a bus address
  bool is_guess = true;  // another GPU of the node, or another part of this one, may have it too
};

struct DeviceInfo {
  Backend backend = Backend::cpu;
  int index = 0;  // among the backend's devices
  std::string name;
  bool is_gpu = false;         // otherwise its memory is the host's
  bool is_host = false;        // it runs the kernels as C++, on this process's own threads
  int most_threads = INT_MAX;  // that a host device can use
  std::size_t memory_bytes = 0;
  std::size_t largest_array = SIZE_MAX;  // bytes
  bool has_exact_floats = true;          // rounded correctly, and with subnormal numbers
  std::string driver;                    // its version
  GpuIdentity identity;
};

// What a launch should look like on a device.
struct DeviceShape {
  // GPU shape: a team is many lanes with one value each. Otherwise it is one lane with a SIMD pack.
  bool many_lanes = false;
  int pack_width = 1;          // doubles in a Pack
  int warp = 1;                // lanes that execute together
  int shuffle_width = 0;       // lanes that can read each other's registers (warps.h), or 0
  int units = 1;               // cores or multiprocessors
  Index max_team_scratch = 0;  // doubles
  Index scratch_per_unit = 0;  // doubles, shared by the teams resident on one unit

  // A Pack fills its register in either precision.
  [[nodiscard]] int pack_width_in(Precision precision) const {
    return precision == Precision::in_single && !many_lanes ? 2 * pack_width : pack_width;
  }
};

// Lanes per team as the user asks, by kernel name. The empty name stands for every kernel.
using TeamSizes = std::map<std::string, int, std::less<>>;

// A launch of `count` teams. Each has `scratch` doubles, and never fewer than it has lanes.
struct Teams {
  Index count = 0;
  int size = 0;  // lanes, where the shape has many and the user has not chosen; 0 for the default
  bool is_size_fixed = false;  // by the kernel's design, so that the user has no choice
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
  double flops = 0;
};

using KernelTimers = std::map<std::string_view, KernelTimer>;

// One argument of a launch. An array points at a View whose data is an Allocation's handle.
struct Argument {
  const void* value;
  std::size_t size;
  bool is_array;
  std::span<const std::byte> table;  // the host's copy, if the array is a Table
  std::optional<Precision> written;  // if it is an OUT or INOUT array of reals
};

// A launch with its types erased. launch() in launch.h makes these.
struct Launch {
  KernelId kernel;
  Teams teams;
  std::span<const Argument> arguments;
  double bytes;
};

// The threads of a host device that run a launch. It is cut into `count` shares, and thread
// first + k takes share (k + turn) mod count.
struct Crew {
  int first = 0;
  int count = 1;
  int turn = 0;
};

// How halos reach other ranks: by way of host memory, or straight from the device's.
enum class Route { staged, direct };

class Device : public Resource {
 public:
  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const DeviceShape& shape() const { return shape_; }

  // Whether work is done when the call that asks for it returns.
  [[nodiscard]] bool is_synchronous() const { return info_.is_host; }

  // For the halo exchanges that are made from now on.
  [[nodiscard]] Route route() const { return route_; }
  void set_route(Route route) { route_ = route; }

  // The lanes that a launch of the kernel gets if it asks for `preferred`.
  [[nodiscard]] int team_size(KernelId kernel, int preferred = 0);

  // How many teams of the kernel one unit holds at once, with these lanes and doubles of scratch.
  [[nodiscard]] int resident_teams(KernelId kernel, int lanes, Index scratch);

  // Throws InputError if the device takes no array of this size.
  std::unique_ptr<Allocation> allocate(std::size_t bytes);
  virtual std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) = 0;
  virtual std::unique_ptr<Event> make_event() = 0;
  virtual std::unique_ptr<Graph> make_graph() { return std::make_unique<Graph>(); }

  // Copies from and to any host memory, as Staging makes them.
  void write(Allocation& to, std::size_t offset, std::span<const std::byte> bytes);
  void read(const Allocation& from, std::size_t offset, std::span<std::byte> bytes);

  [[nodiscard]] bool can_launch(const KernelModule& module) const {
    return module.suits !=
               (shape_.shuffle_width > 0 ? Suits::without_shuffles : Suits::with_shuffles) &&
           module.suits != (shape_.many_lanes ? Suits::one_lane : Suits::many_lanes);
  }

  // Builds a module now, and throws InputError if a team size that the user chose does not fit it.
  // A launch does this too, but a rank that fails there cannot tell the others.
  void prepare(const KernelModule& module);

  // Adds a kernel to the compute queue.
  void submit(Launch launch);

  // Waits for both queues.
  virtual void synchronize() = 0;

  // Clears the timers. To measure `seconds`, the device times each later launch by its own clock.
  void restart_timers(bool measure_seconds);
  // Leaves launches out of the timers, as those for output should be.
  void pause_timers(bool paused) { timers_paused_ = paused; }
  // Then launches must be made one by one, and none in vain.
  [[nodiscard]] bool watches_launches() const {
    return watcher_ || (measure_seconds_ && !timers_paused_);
  }
  // Waits for the launches that are being timed.
  [[nodiscard]] const KernelTimers& timers();

  // Calls this after each later launch. It may be empty.
  using Watcher = std::function<void(const Launch&)>;
  void watch(Watcher watcher) { watcher_ = std::move(watcher); }
  [[nodiscard]] bool is_watched() const { return watcher_ != nullptr; }
  // What has this handle, if it was allocated while there was a watcher, or else null.
  [[nodiscard]] const Allocation* watched_allocation(const void* handle) const;

  // From now on, these threads run every launch, however small. Only a host device heeds it.
  virtual void assign(Crew /*crew*/) {}

 protected:
  // Waits for a kernel, and gives the seconds that it ran.
  using Duration = std::function<double()>;

  Device(DeviceInfo info, DeviceShape shape, TeamSizes team_sizes);

 private:
  virtual std::unique_ptr<Allocation> make_allocation(std::size_t bytes) = 0;
  // Readies a module's kernels, and returns the most lanes that each can have.
  virtual std::vector<int> build(const KernelModule& module) = 0;
  virtual void enqueue(const Launch& launch) = 0;
  virtual Duration enqueue_timed(const Launch& launch) = 0;
  // For resident_teams(). Without a backend's help, this knows of scratch and lanes but not
  // registers.
  virtual int occupancy(KernelId kernel, int lanes, Index scratch);

  [[nodiscard]] std::optional<int> chosen_team_size(std::string_view kernel) const;
  [[nodiscard]] int lane_limit(KernelId kernel);
  void enqueue_counted(const Launch& launch);
  void collect_durations(std::size_t leave);
  Staging& staging();

  DeviceInfo info_;
  DeviceShape shape_;
  TeamSizes team_sizes_;
  Route route_ = Route::staged;
  std::map<const KernelModule*, std::vector<int>> lane_limits_;  // of the prepared modules
  std::optional<Staging> staging_;
  Watcher watcher_;
  std::map<const void*, const Allocation*> watched_;  // by handle; some may have been freed
  KernelTimers timers_;
  std::deque<std::pair<KernelTimer*, Duration>> durations_;  // not yet added to their timers
  bool measure_seconds_ = false;
  bool timers_paused_ = false;
};

}  // namespace tercet
