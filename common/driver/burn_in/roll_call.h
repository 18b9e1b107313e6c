// Names the ranks that hang. MPI cannot, so a thread of each rank answers through a shared folder.
#pragma once

#include <atomic>
#include <thread>

#include "common/base/stopwatch.h"
#include "common/run/app.h"

namespace tercet {

// A rank that has had no beat for --hang-limit calls the roll. If it finds any that hang, it names
// them, and all end with status 3. A stop signal spreads the same way, by the word "stop" in the
// file of that name, since not every launcher passes signals on.
class RollCall {
 public:
  // What the rank's own thread is at, unless it is in a pair: then that is the other rank's number.
  enum Task : std::int8_t { alone = -1, waiting = -2, going_on = -3 };

  // Collective, as is finish().
  explicit RollCall(const RunContext& run);
  void finish();

  void beat() { last_beat_ = clock_.seconds(); }
  void begin(int task) {
    beat();
    task_ = task;
  }

 private:
  using HostName = std::array<char, 256>;

  void watch(const std::stop_token& stop) const;
  [[nodiscard]] bool is_stuck() const { return clock_.seconds() - last_beat_ > limit_; }
  [[nodiscard]] std::filesystem::path answer_of(int rank) const {
    return folder_ / std::to_string(rank);
  }

  // Those that did not answer or are stuck alone, or else both of each pair that is stuck, with
  // what to say of each.
  [[nodiscard]] std::map<int, std::string> suspects(const std::string& call) const;

  const Communicator& world_;
  double limit_;
  std::vector<HostName> hosts_;
  std::optional<TemporaryFolder> made_;  // by the root
  std::filesystem::path folder_;
  Stopwatch clock_;
  std::atomic<double> last_beat_ = 0;
  std::atomic<int> task_ = alone;
  std::jthread watcher_;
};

}  // namespace tercet
