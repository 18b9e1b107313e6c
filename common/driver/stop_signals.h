// The signals with which a user or a batch scheduler asks a run to stop.
#pragma once

#include <array>
#include <csignal>
#include <string_view>

#include "common/base/communicator.h"

namespace tercet {

// While one exists, SIGTERM, SIGINT and SIGUSR1 are only noted. A second SIGINT ends the process.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  // The name of a signal that any rank has received, or nothing. Collective.
  [[nodiscard]] std::string_view received(const Communicator& world) const;

 private:
  std::array<struct sigaction, 3> earlier_{};
};

}  // namespace tercet
