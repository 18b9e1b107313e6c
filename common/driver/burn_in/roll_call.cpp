#include "common/driver/burn_in/roll_call.h"

#include <fmt/format.h>

#include <condition_variable>
#include <fstream>

#include "common/device/host.h"

namespace tercet {
namespace {

// False if it was asked to stop meanwhile.
bool sleep_for(double seconds, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double>(seconds),
                                         [] { return false; });
  return !stop.stop_requested();
}

// Opening a file, unlike listing a folder, gets past a network file system's cache.
std::string line_in(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

}  // namespace

RollCall::RollCall(const RunContext& run) : world_(run.world), limit_(run.options.hang_limit) {
  HostName own{};
  host_name().copy(own.data(), own.size() - 1);
  hosts_ = world_.gather(std::vector{own});
  world_.together([&] {
    if (!world_.is_root()) return;
    if (world_.size() > 1) require_writable(run.options.output_dir / "roll");
    folder_ = made_.emplace(world_.size() > 1 ? run.options.output_dir : "").path();
    write_file(folder_ / "call", "");
  });
  folder_ = world_.broadcast(folder_.string());
  if (world_.any(!std::ofstream(answer_of(world_.rank())))) {
    run.console.note(
        warning("no-roll-call",
                "not every rank can reach the output folder, so one that hangs will not be named"));
    return;
  }
  watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

void RollCall::finish() {
  watcher_ = {};
  world_.barrier();
}

// A call is a text that differs from every earlier one. An answer repeats it, with the task if the
// rank is stuck. No call may be made while one is open, and `call` goes once ranks have been named.
void RollCall::watch(const std::stop_token& stop) const {
  constexpr int polls_to_answer = 4;
  const double poll = limit_ / 20;
  const std::filesystem::path call_file = folder_ / "call", lock = folder_ / "open";
  std::string answered, own_call;
  std::error_code failure;
  for (int count = 0, due = 0; sleep_for(poll, stop); ++count) {
    if (!exists(call_file, failure) && !failure)
      std::_Exit(static_cast<int>(ExitStatus::run_failed));
    if (own_call.empty() && is_stuck() && create_directory(lock, failure)) {
      std::ofstream(call_file) << (own_call = fmt::format("{}.{}", world_.rank(), count));
      due = count + polls_to_answer;
    }
    if (const std::string call = line_in(call_file); std::exchange(answered, call) != call)
      std::ofstream(answer_of(world_.rank()))
          << call << " " << (is_stuck() ? static_cast<int>(task_.load()) : -1);
    if (own_call.empty() || count < due) continue;
    const std::vector<int> ranks = suspects(std::exchange(own_call, ""));
    for (const int rank : ranks) {
      fmt::print(
          stderr,
          "error: rank {} ({}) hangs: it has taken no step for {:g} s, which is --hang-limit\n",
          rank, hosts_[static_cast<std::size_t>(rank)].data(), limit_);
    }
    remove_all(ranks.empty() ? lock : folder_, failure);
  }
}

std::vector<int> RollCall::suspects(const std::string& call) const {
  std::vector<int> alone, paired;
  for (int rank = 0; rank < world_.size(); ++rank) {
    const std::string answer = line_in(answer_of(rank));
    const auto is_at = [&](Task task) {
      return answer == fmt::format("{} {}", call, static_cast<int>(task));
    };
    if (!answer.starts_with(call + " ") || is_at(Task::alone)) alone.push_back(rank);
    if (is_at(Task::in_a_pair)) paired.push_back(rank);
  }
  return alone.empty() ? paired : alone;
}

}  // namespace tercet
