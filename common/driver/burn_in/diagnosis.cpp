#include "common/driver/burn_in/diagnosis.h"

#include <omp.h>
#include <sched.h>

#include <numeric>

#include "common/base/text.h"
#include "common/device/processor.h"
#include "common/driver/trace.h"

namespace tercet {
namespace {

// The checksum, or a failure's message. It sets up afresh and on one thread, so that only the crew
// can bring in a fault.
std::string fresh_round(const Bench& bench, Crew crew, Index most_steps) {
  const Communicator alone{Communicator::Alone()};
  std::string outcome;
  omp_set_num_threads(1);
  try {
    if (const auto round = Rounds(bench, alone).run(crew, false, most_steps))
      outcome = round->checksum;
  } catch (const std::exception& error) {
    outcome = error.what();
  }
  omp_set_num_threads(bench.job.threads);
  return outcome;
}

// Empty if the two replays agree.
std::string first_other_kernel(std::string_view one, std::string_view other) {
  while (!one.empty() && !other.empty()) {
    const std::string_view line = take_line(one);
    if (line != take_line(other)) return std::string(line.substr(0, line.find(' ')));
  }
  return "";
}

struct ThreadFacts {
  int core = 0;
  bool is_right = false;
};

std::vector<ThreadFacts> ask_threads(int count) {
  std::vector<ThreadFacts> threads(static_cast<std::size_t>(count));
#pragma omp parallel num_threads(count)
  threads[static_cast<std::size_t>(omp_get_thread_num())] = {sched_getcpu(), computes_rightly()};
  return threads;
}

class Search {
 public:
  explicit Search(const Bench& bench)
      : bench_(bench),
        threads_(ask_threads(bench.device->info().is_host ? bench.device->shape().units : 1)) {}

  // The threads' own majority comes first, since it has had the same set-up on the host.
  Cause run(const std::string& right, const std::string& healthy) {
    const int count = static_cast<int>(threads_.size());
    if (count > 1) {
      const std::string first = replay(bench_, {0}), second = replay(bench_, {1});
      const std::optional<bool> is_first_right =
          first == second ? true : settle(first, second, right, healthy);
      if (!is_first_right) return cause(first_other_kernel(first, second), {0, 1});
      bisect(*is_first_right ? first : second, 0, count);
    }
    if (wrong_.empty() && !healthy.empty()) bisect(healthy, 0, count);
    return cause(kernel_, wrong_);
  }

 private:
  // Whether the first of two threads that differ is the right one, if anything can tell.
  [[nodiscard]] std::optional<bool> settle(const std::string& first, const std::string& second,
                                           const std::string& right,
                                           const std::string& healthy) const {
    const std::string third = threads_.size() > 2 ? replay(bench_, {2}) : healthy;
    if (third == first || third == second) return third == first;
    if (!right.empty() && fresh_round(bench_, {0}, -1) == right) return true;
    if (threads_[0].is_right != threads_[1].is_right) return threads_[0].is_right;
    if (!right.empty() && fresh_round(bench_, {1}, -1) == right) return false;
    return std::nullopt;
  }

  void bisect(const std::string& truth, int first, int count) {
    constexpr std::size_t most_named = 8;
    if (wrong_.size() == most_named) return;
    const std::string kernel = first_other_kernel(replay(bench_, {first, count}), truth);
    if (kernel.empty()) return;
    if (count > 1) {
      bisect(truth, first, count / 2);
      return bisect(truth, first + count / 2, count - count / 2);
    }
    if (wrong_.empty()) kernel_ = kernel;
    wrong_.push_back(first);
  }

  [[nodiscard]] Cause cause(const std::string& kernel, const std::vector<int>& threads) const {
    if (!bench_.device->info().is_host) return {kernel};
    Cause found{kernel, threads};
    for (const int thread : threads)
      found.cores.push_back(threads_[static_cast<std::size_t>(thread)].core);
    return found;
  }

  const Bench& bench_;
  std::vector<ThreadFacts> threads_;
  std::string kernel_;
  std::vector<int> wrong_;
};

}  // namespace

std::string replay(const Bench& bench, Crew crew) {
  constexpr Index steps = 2;  // hydro's sweeps take turns
  std::string lines;
  const Tracer tracer(*bench.device, [&](const std::string& line) {
    bench.roll->beat();
    lines += line + "\n";
  });
  fresh_round(bench, crew, steps);
  return lines;
}

Cause find_cause(const Bench& bench, const std::string& right, const std::string& healthy) {
  return Search(bench).run(right, healthy);
}

}  // namespace tercet
