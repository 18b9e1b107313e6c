// What Batches.cmake compiles once. Each source still includes all that it needs.

// Once precompiled by GCC at -O0, fmt's pragmas leave __OPTIMIZE__ defined.
#ifndef __OPTIMIZE__
#define TERCET_IS_UNOPTIMISED
#endif

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "common/device/language/simd_intrinsics.h"
