// The executor's dealings with whoever runs it: its settings, its trace and its verdict.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string_view>

namespace tercet::executor {

constexpr int fault_status = 70;  // no app ends with this

// Prints the message and ends the process.
[[noreturn]] void stop_with(std::string_view message);

template <class... Values>
[[noreturn]] void stop(fmt::format_string<Values...> format, Values&&... values) {
  stop_with(fmt::format(format, std::forward<Values>(values)...));
}

// The whole number in an environment variable.
std::uint64_t setting(const char* name, std::uint64_t if_unset = 0);

// The rank that a launcher gave this process, or 0.
std::uint64_t rank();

// Appends a line to the file $TERCET_EXECUTOR_TRACE.RANK, if that variable is set.
void trace(std::string_view line);

}  // namespace tercet::executor
