// Queued work, which runs only when the host waits for it, and in the order least like the host's.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::executor {

// All that a stream had been given at some moment.
struct Mark {
  std::size_t stream = 0;
  std::uint64_t number = 0;  // of its last work, counting all streams' in the host's order
};

// Memory that work may use.
struct Touch {
  std::uint64_t address;
  std::size_t bytes;
  bool may_write;
};

struct Work {
  std::string name;  // empty for an event's record or wait, which keeps no device busy
  std::function<void()> run;
  std::vector<Touch> touches;
  Mark after;  // in another stream
};

// Streams are numbered from 1; 0 is the default stream. None waits for another unless told to.
std::size_t create_stream();

Mark enqueue(std::size_t stream, Work work);
Mark end_of(std::size_t stream);
bool is_done(Mark mark);

// These are the host's waits, which the trace names by `call`.
void wait_for(Mark mark, std::string_view call);
void wait_for_device(std::string_view call);

// The number of kernels, graphs, copies and memsets that have not run.
std::size_t queued_count();

// The name of queued work that may write this memory, or read it if the touch itself may write.
std::optional<std::string> queued_conflict(const Touch& touch);

}  // namespace tercet::executor
