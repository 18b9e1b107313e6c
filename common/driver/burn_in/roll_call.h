// Names the ranks that hang. MPI cannot, so a thread of each rank answers through a shared folder.
#pragma once

#include <atomic>
#include <thread>

#include "common/base/stopwatch.h"
#include "common/run/app.h"

namespace tercet {

// A rank that has had no beat for --hang-limit calls the roll. If it finds any that hang, it names
// them, and all end with status 3.
class RollCall {
 public:
  // What the rank's own thread is at. Others may well have to wait for one that is alone.
  enum class Task { alone, in_a_pair, waiting };

  // Collective, as is finish().
  explicit RollCall(const RunContext& run);
  void finish();

  void beat() { last_beat_ = clock_.seconds(); }
  void begin(Task task) {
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

  // Those that did not answer or are stuck alone, or else those that are stuck in a pair.
  [[nodiscard]] std::vector<int> suspects(const std::string& call) const;

  const Communicator& world_;
  double limit_;
  std::vector<HostName> hosts_;
  std::optional<TemporaryFolder> made_;  // by the root
  std::filesystem::path folder_;
  Stopwatch clock_;
  std::atomic<double> last_beat_ = 0;
  std::atomic<Task> task_ = Task::alone;
  std::jthread watcher_;
};

}  // namespace tercet
