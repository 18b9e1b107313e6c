// Limits on the shape of a TOML text, beyond which its parser would run out of stack or time.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tercet {

// Throws InputError, which begins with place_of(line).
void require_toml_limits(std::string_view text, const std::function<std::string(long)>& place_of);

}  // namespace tercet
