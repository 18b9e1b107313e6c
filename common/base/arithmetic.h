// Integer arithmetic for sizes and splits.
#pragma once

#include "common/base/types.h"

namespace tercet {

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }

constexpr Index round_up(Index value, Index step) { return divide_up(value, step) * step; }

}  // namespace tercet
