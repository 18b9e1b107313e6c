#include "common/driver/burn_in/roll_call.h"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <fstream>

#include "common/base/stop_signals.h"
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
  try {
    world_.together([&] {
      if (!world_.is_root()) return;
      require_writable(run.options.output_dir / "roll");
      folder_ = made_.emplace(run.options.output_dir).path();
      for (const char* name : {"call", "stop"}) write_file(folder_ / name, "");
    });
    folder_ = world_.broadcast(folder_.string());
    world_.together([&] {
      if (!exists(folder_ / "call")) throw RunError(folder_.string() + " is not shared");
      write_file(answer_of(world_.rank()), "");
    });
  } catch (const SharedError& error) {
    run.console.note(warning("no-roll-call",
                             fmt::format("a rank that hangs will not be named: {}", error.what())));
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
  const double poll = std::min(limit_ / 20, 0.5 + 1e-3 * world_.size());  // spares the file system
  const auto polls_to_answer = static_cast<int>(limit_ / 5 / poll);
  const std::filesystem::path call_file = folder_ / "call", lock = folder_ / "open";
  std::string answered, own_call;
  std::error_code failure;
  for (int count = 0, due = 0; sleep_for(poll, stop); ++count) {
    if (!exists(call_file, failure) && !failure)
      std::_Exit(static_cast<int>(ExitStatus::run_failed));
    if (noted_stop_signal() != 0) std::ofstream(folder_ / "stop") << "stop";
    if (line_in(folder_ / "stop") == "stop" && noted_stop_signal() == 0) kill(getpid(), SIGUSR1);
    if (own_call.empty() && is_stuck() && create_directory(lock, failure)) {
      std::ofstream(call_file) << (own_call = fmt::format("{}.{}", world_.rank(), count));
      due = count + polls_to_answer;
    }
    const std::string call = line_in(call_file);
    const std::string answer =
        fmt::format("{} {}", call, is_stuck() ? task_.load() : int{going_on});
    if (!call.empty() && std::exchange(answered, answer) != answer)
      std::ofstream(answer_of(world_.rank())) << answer;
    if (own_call.empty() || count < due) continue;
    const std::map<int, std::string> ranks = suspects(std::exchange(own_call, ""));
    for (const auto& [rank, sign] : ranks) {
      fmt::print(stderr, "error: rank {} ({}) hangs: {} taken no step for {:g} s\n", rank,
                 hosts_[static_cast<std::size_t>(rank)].data(), sign, limit_);
    }
    if (ranks.empty()) {
      remove(lock, failure);
    } else {  // moved first, so that no rank can add to it
      rename(folder_, folder_.string() + ".ended", failure);
      std::filesystem::remove_all(folder_.string() + ".ended", failure);
    }
  }
}

std::map<int, std::string> RollCall::suspects(const std::string& call) const {
  std::map<int, std::string> lone, paired;
  for (int rank = 0; rank < world_.size(); ++rank) {
    std::string answered;
    int task = alone;
    std::ifstream(answer_of(rank)) >> answered >> task;
    if (answered != call || task == alone) lone[rank] = "it has";
    if (task < 0) continue;
    for (const auto& [one, other] : {std::pair{rank, task}, {task, rank}})
      paired[one] = fmt::format("it, rank {} or their link is at fault, and they have", other);
  }
  return lone.empty() ? paired : lone;
}

}  // namespace tercet
