// Kernels that use instructions which the apps' own tests might never reach.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define SAMPLER_FUNCTION __host__ __device__ inline
#else
#define SAMPLER_FUNCTION inline
#endif

namespace tercet::executor::sampler {

constexpr int formula_count = 24;
constexpr int exchange_count = 7;

struct Table {
  double values[400];
};

// Takes (Table, const std::int64_t* pairs, std::int64_t* results). Each thread stores evaluate() of
// its pair, and then a number made of bit counts.
extern const void* const formulas;

// Takes (std::int64_t* results), and stores each thread's shuffles and votes.
extern const void* const exchanges;

SAMPLER_FUNCTION std::int64_t bits_of(double value) {
  std::int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// The host's compiler gives the expected values.
SAMPLER_FUNCTION void evaluate(const Table& table, std::int64_t a, std::int64_t b,
                               std::int64_t* results) {
  const auto ua = static_cast<std::uint64_t>(a);
  const auto ub = static_cast<std::uint64_t>(b);
  const auto small = static_cast<std::int32_t>(a);
  const auto word = static_cast<std::uint32_t>(b);
  const double x = static_cast<double>(small) / 1024;
  const double y = table.values[ub % 400];
  static constexpr std::int16_t constants[] = {-3, 500, -7000, 9, 0};
  std::int64_t local[16];
  for (int k = 0; k < 16; ++k) local[k] = a >> k;
  local[ua % 16] = b;
  const std::int64_t all[formula_count] = {
      a / (b >> 20 | 1),
      a % 1000003,
      static_cast<std::int64_t>(ua / 10 + ua % (ub >> 9 | 1)),
      small / 7 + small % 13,
      a >> (word & 63),
      static_cast<std::int64_t>(ua >> (word & 63) ^ ua << (word >> 26)),
      static_cast<std::int64_t>(ua << 13 | ua >> 51),
      word << (small & 31) | word >> (-small & 31),
      static_cast<std::int8_t>(a) * static_cast<std::uint16_t>(b),
      std::int64_t{small} * static_cast<std::int32_t>(word),
      (small >> 5 & 0x3ff) + (static_cast<std::int32_t>(word << 7) >> 20),
      (a < b ? a : b) ^ static_cast<std::int64_t>(ua > ub ? ua : ub),
      bits_of(static_cast<double>(a) + static_cast<double>(ub)),
      bits_of(static_cast<float>(x) * static_cast<float>(word)),
      static_cast<std::int64_t>(x * y),
      std::int64_t{static_cast<std::int32_t>(floor(x))} + static_cast<std::uint32_t>(fabs(x)),
      bits_of(rint(x / 4) + ceil(y)),
      bits_of(ldexp(x, static_cast<int>(word % 2300) - 1150)),
      bits_of(fmin(x, y) - fmax(x, -y)),
      bits_of(copysign(sqrt(fabs(x)), y)),
      bits_of(fma(x, y, 1 / y)),
      !(x < y) ? 1 : 2,
      constants[ua % 5],
      local[ub % 16]};
  for (int k = 0; k < formula_count; ++k) results[k] = all[k];
}

}  // namespace tercet::executor::sampler
