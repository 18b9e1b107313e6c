#include "common/driver/stop_signals.h"

#include <atomic>
#include <utility>

namespace tercet {
namespace {

constexpr std::array<std::pair<int, std::string_view>, 3> signals{
    {{SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"}, {SIGUSR1, "SIGUSR1"}}};

std::atomic<int> last_signal;  // a handler can reach nothing but a global

}  // namespace

StopSignals::StopSignals() {
  for (std::size_t k = 0; k < signals.size(); ++k) {
    struct sigaction action{};
    action.sa_handler = [](int number) { last_signal = number; };
    // Schedulers and launchers may each send their signal, so only the keyboard's is counted.
    action.sa_flags =
        static_cast<int>(SA_RESTART | (signals[k].first == SIGINT ? SA_RESETHAND : 0));
    sigaction(signals[k].first, &action, &earlier_[k]);
  }
}

StopSignals::~StopSignals() {
  for (std::size_t k = 0; k < signals.size(); ++k) {
    sigaction(signals[k].first, &earlier_[k], nullptr);
  }
}

std::string_view StopSignals::received(const Communicator& world) const {
  const double highest = world.max(last_signal);
  for (const auto& [number, name] : signals) {
    if (number == highest) return name;
  }
  return {};
}

}  // namespace tercet
