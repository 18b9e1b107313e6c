#include "common/base/stop_signals.h"

#include <array>
#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

namespace tercet {
namespace {

constexpr std::array<std::pair<int, std::string_view>, 3> signals{
    {{SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"}, {SIGUSR1, "SIGUSR1"}}};

std::atomic<bool> is_deferred;  // a handler can reach nothing but globals
std::atomic<int> last_signal;

// Schedulers and launchers may each send their signal, so only the keyboard's is counted.
void take_signal(int number) {
  if (is_deferred && (last_signal.exchange(number) != SIGINT || number != SIGINT)) return;
  std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::raise(number);
}

}  // namespace

void watch_stop_signals() {
  sigset_t watched;
  sigemptyset(&watched);
  for (const auto& [number, name] : signals) {
    sigaddset(&watched, number);
    std::signal(number, take_signal);  // for a thread that a library started before main()
  }
  pthread_sigmask(SIG_BLOCK, &watched, nullptr);
  std::thread([watched] {
    for (int number = 0; sigwait(&watched, &number) == 0;) take_signal(number);
  }).detach();
}

void defer_stop_signals() { is_deferred = true; }

int noted_stop_signal() { return last_signal; }

std::string_view stop_signal(const Communicator& world) {
  const int highest = world.heard_stop_signal();
  for (const auto& [number, name] : signals) {
    if (number == highest) return name;
  }
  return {};
}

}  // namespace tercet
