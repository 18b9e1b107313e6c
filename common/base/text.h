// Reading lines and numbers, and text for messages.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tercet {

std::string lower_case(std::string_view text);

// Drops a leading UTF-8 byte order mark.
std::string_view without_bom(std::string_view text);

// Throw InputError for a file that was saved as UTF-16, or whose lines end in a lone CR.
void refuse_utf16(std::string_view text, const std::string& name);
void refuse_lone_returns(std::string_view text, const std::string& name);

std::string trimmed(std::string_view text);

// The trimmed items between the commas that are outside all brackets.
std::vector<std::string> items_of(std::string_view text);

// Removes the first line from the text, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

// A finite number such as 2, -.5, 1e-4 or 1.0D-4.
std::optional<double> parse_number(std::string_view text);

// 'text', shortened if it is long.
std::string quote(std::string_view text);

// "; did you mean 'NAME'?" for the known name nearest to `word`, or nothing if none is close.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

// "12.5 GiB"
std::string format_bytes(double bytes);

// "42 s", "3 min 20 s" or "2 h 05 min"
std::string format_duration(double seconds);

// "0-3,8"
std::string list_of_numbers(std::vector<int> numbers);

// "1 rank", "2 ranks"
std::string count_of(long count, std::string_view noun);

}  // namespace tercet
