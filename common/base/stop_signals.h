// SIGTERM, SIGINT and SIGUSR1, with which a user or a batch scheduler asks a run to stop.
#pragma once

#include <string_view>

#include "common/base/communicator.h"

namespace tercet {

// Call it before any library starts a thread. From then on one thread takes these signals, so that
// no handler can swallow them, as that of PoCL's compiler would. Each still ends the process.
void watch_stop_signals();

// From now on they are only noted, but a second SIGINT ends the process.
void defer_stop_signals();

// The number of the last that this process has noted, or 0.
int noted_stop_signal();

// The name of one that any rank had noted by the world's last reduction, or nothing. Collective.
std::string_view stop_signal(const Communicator& world);

}  // namespace tercet
