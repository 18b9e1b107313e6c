// On a busy machine each launch waits for a thread that is not running, which can cost a small mesh
// hundreds of times its work. This tells when one thread alone would be quicker.
#pragma once

#include <algorithm>

namespace tercet {

class ThreadGovernor {
 public:
  [[nodiscard]] bool allows_threads() const { return seconds_alone_ <= 0; }

  // After a launch that one thread ran because threads were not allowed.
  void count_alone(double seconds) { seconds_alone_ -= seconds; }

  // After a launch on all threads. `work` is how long one thread would have needed.
  void count_together(double seconds, double work) {
    constexpr double trial_seconds = 0.02, longest_rest = 1;
    seconds_ += seconds;
    work_ += work;
    if (seconds_ < trial_seconds) return;
    // One lost trial may be a hiccup. From the second in a row the threads rest, ever longer.
    const bool is_lost = seconds_ > 2 * work_;
    seconds_alone_ = is_lost ? next_rest_ : 0;
    next_rest_ = is_lost ? std::clamp(4 * next_rest_, trial_seconds, longest_rest) : 0;
    seconds_ = work_ = 0;
  }

 private:
  double seconds_ = 0, work_ = 0;  // of this trial
  double seconds_alone_ = 0, next_rest_ = 0;
};

}  // namespace tercet
