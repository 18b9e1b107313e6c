// The instructions that compute each lane's result from its own registers. Each is a line of
// make_table().
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "tests/cuda_executor/launch.h"

namespace tercet::executor {
namespace {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S32 = std::int32_t;
using S64 = std::int64_t;
__extension__ using S128 = __int128;
__extension__ using U128 = unsigned __int128;

// Sets each lane's result. Idle lanes compute too, so that the loop vectorises: no formula may
// trap.
template <class Result>
[[gnu::always_inline]] inline void set_each(Warp& warp, const Instruction& instruction, Lanes lanes,
                                            Result result) {
  Row all_lanes;
  const bool is_whole = lanes == ~Lanes{0};
  Row& row = is_whole ? warp.rows[instruction.rows[0]] : all_lanes;
#pragma omp simd
  for (unsigned lane = 0; lane < warp_size; ++lane) row[lane] = result(lane);
  if (!is_whole) warp.set(instruction, 0, all_lanes, lanes);
}

template <class Formula, class... Sources, std::size_t... k>
void compute_from(Warp& warp, const Instruction& instruction, Lanes lanes,
                  std::index_sequence<k...> /*numbers*/) {
  const std::array rows{warp.operand(instruction, k + 1).data()...};
  set_each(warp, instruction, lanes,
           [=](unsigned lane) { return to_bits(Formula()(from_bits<Sources>(rows[k][lane])...)); });
}

template <class Formula, class... Sources>
[[gnu::flatten]] void compute(Warp& warp, const Instruction& instruction, Lanes lanes) {
  compute_from<Formula, Sources...>(warp, instruction, lanes,
                                    std::index_sequence_for<Sources...>());
}

// An instruction's key is its opcode and its numbers of results and of all operands.
std::string key_of(std::string_view opcode, std::size_t results, std::size_t operands) {
  return std::string(opcode) + static_cast<char>('0' + results) + static_cast<char>('0' + operands);
}

struct Table {
  std::unordered_map<std::string, Instruction::Action> actions;

  [[gnu::noinline]] void add(std::string_view name, std::string_view suffix, std::size_t results,
                             std::size_t operands, Instruction::Action action) {
    actions[key_of(name, results, operands).insert(name.size(), suffix)] = action;
  }

  template <class... Sources, class Formula>
  void add(std::string_view name, std::string_view suffix, Formula /*formula*/) {
    add(name, suffix, 1, 1 + sizeof...(Sources), compute<Formula, Sources...>);
  }
};

// mov of a value to its two halves.
template <unsigned half_bits>
void unpack(Warp& warp, const Instruction& instruction, Lanes lanes) {
  Row values = warp.operand(instruction, 2);
  warp.set(instruction, 0, values, lanes);
  for (U64& value : values) value >>= half_bits;
  warp.set(instruction, 1, values, lanes);
}

// mov and cvta, whose source may be a variable's address plus an offset.
template <U64 window>
void move(Warp& warp, const Instruction& instruction, Lanes lanes) {
  set_each(warp, instruction, lanes,
           [&source = warp.operand(instruction, 1), offset = instruction.offset](unsigned lane) {
             const U64 value = source[lane] + offset;
             return window == 0 ? value : window + static_cast<U32>(value);
           });
}

constexpr U64 low_bits(U32 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

U32 permute(U32 a, U32 b, U32 selectors) {
  U32 result = 0;
  for (U32 k = 0; k < 4; ++k, selectors >>= 4) {
    const U32 byte = (U64{b} << 32 | a) >> 8 * (selectors & 7) & 0xff;
    result |= ((selectors & 8) == 0 ? byte : (byte >> 7) * 0xff) << 8 * k;
  }
  return result;
}

template <class T>
U64 extract_field(T a, std::uint8_t first, std::uint8_t length) {
  const U64 field = to_bits(a >> std::min<U32>(first, 8 * sizeof(T) - 1)) & low_bits(length);
  if (std::is_unsigned_v<T>) return first < 8 * sizeof(T) ? field : 0;
  return (field & ~(low_bits(length) >> 1)) != 0 ? field | ~low_bits(length) : field;
}

template <class To>
To saturate(double value) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(value)) return sizeof(To) == 8 ? static_cast<To>(U64{1} << 63) : 0;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return value <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<To>(value);
}

// The low bits of these results depend only on the low bits of the sources, so one version serves
// all types.
void add_wrapping(Table& table, std::string_view type) {
  table.add("mov", type, 1, 2, move<0>);
  table.add<U64, U64, U64>("selp", type, [](U64 a, U64 b, U64 p) { return (p & 1) != 0 ? a : b; });
  if (type.starts_with(".f")) return;
  table.add<U64, U64>("add", type, std::plus());
  table.add<U64, U64>("sub", type, std::minus());
  table.add<U64, U64>("mul.lo", type, std::multiplies());
  table.add<U64, U64, U64>("mad.lo", type, [](U64 a, U64 b, U64 c) { return a * b + c; });
  table.add<U64>("neg", type, std::negate());
  table.add<U64, U64>("and", type, std::bit_and());
  table.add<U64, U64>("or", type, std::bit_or());
  table.add<U64, U64>("xor", type, std::bit_xor());
  table.add<U64>("not", type, std::bit_not());
  table.add<U64, U32>("shl", type, [](U64 a, U32 count) { return count < 64 ? a << count : 0; });
}

template <class T>
void add_comparisons(Table& table, std::string_view type) {
  table.add<T, T>("setp.eq", type, std::equal_to());
  table.add<T, T>("setp.ne", type, [](T a, T b) { return a < b || a > b; });
  table.add<T, T>("setp.lt", type, std::less());
  table.add<T, T>("setp.le", type, std::less_equal());
  table.add<T, T>("setp.gt", type, std::greater());
  table.add<T, T>("setp.ge", type, std::greater_equal());
}

template <class T>
void add_integer(Table& table, std::string_view type) {
  using Long = std::conditional_t<std::is_signed_v<T>, S64, U64>;
  using Wide =
      std::conditional_t<sizeof(T) < 8, Long, std::conditional_t<std::is_signed_v<T>, S128, U128>>;
  add_wrapping(table, type);
  add_comparisons<T>(table, type);
  table.add<T, T>("min", type, [](T a, T b) { return std::min(a, b); });
  table.add<T, T>("max", type, [](T a, T b) { return std::max(a, b); });
  table.add<T>("abs", type, [](T a) { return a > 0 ? to_bits(a) : -to_bits(a); });
  table.add<T, T>("div", type, [](T a, T b) { return b == 0 ? ~U64{0} : to_bits(Wide{a} / b); });
  table.add<T, T>("rem", type, [](T a, T b) { return b == 0 ? ~U64{0} : to_bits(Wide{a} % b); });
  table.add<T, T>("mul.hi", type, [](T a, T b) { return Wide{a} * b >> 8 * sizeof(T); });
  table.add<T, T>("mul.wide", type, [](T a, T b) { return to_bits(a) * to_bits(b); });
  table.add<T, T, U64>("mad.wide", type,
                       [](T a, T b, U64 c) { return to_bits(a) * to_bits(b) + c; });
  table.add<T, U32>("shr", type, [](T a, U32 count) {
    return count < 64 || std::is_signed_v<T> ? Long{a} >> std::min(count, 63U) : 0;
  });
  table.add<T, std::uint8_t, std::uint8_t>("bfe", type,
                                           [](auto... a) { return extract_field(a...); });
  table.add<T>("cvt.rn.f32", type, [](T a) { return static_cast<float>(a); });
  table.add<T>("cvt.rn.f64", type, [](T a) { return static_cast<double>(a); });
}

// A conversion between integers keeps the bits of the narrower type, and extends them.
template <class T>
void add_integer_conversions(Table& table, std::string_view type) {
  for (const char* other : {".s8", ".u8", ".s16", ".u16", ".s32", ".u32", ".s64", ".u64"}) {
    if (read_number(other + 2) < 8 * sizeof(T)) continue;
    const auto keep = [](T a) { return a; };
    table.add<T>(std::string("cvt").append(type), other, keep);
    if (read_number(other + 2) > 8 * sizeof(T))
      table.add<T>(std::string("cvt") + other, type, keep);
  }
}

template <class T>
void add_bitwise(Table& table, std::string_view type) {
  add_integer<T>(table, type);
  table.add<T>("popc", type, [](T a) { return std::popcount(a); });
  table.add<T>("clz", type, [](T a) { return std::countl_zero(a); });
  table.add<T>("brev", type, [](T a) {
    U64 reversed = 0;
    for (std::size_t k = 0; k < 8 * sizeof(T); ++k) reversed = reversed << 1 | (U64{a} >> k & 1);
    return reversed;
  });
  table.add<U64, U64, std::uint8_t, std::uint8_t>("bfi", type, [](U64 a, U64 b, U32 at, U32 count) {
    return at < 64 ? (b & ~(low_bits(count) << at)) | (a & low_bits(count)) << at : b;
  });
}

template <class T>
void add_leading_bit(Table& table, std::string_view type) {
  table.add<T>("bfind", type, [](T a) { return S32{8 * sizeof(T) - 1} - std::countl_zero(a); });
  table.add<T>("bfind.shiftamt", type, [](T a) { return a == 0 ? -1 : std::countl_zero(a); });
}

template <class T, class Round>
void add_rounding(Table& table, const std::string& name, std::string_view type, Round round) {
  table.add<T>(name + std::string(type), type, round);
  table.add<T>(name + ".s32", type, [](T a) { return saturate<S32>(Round()(a)); });
  table.add<T>(name + ".u32", type, [](T a) { return saturate<U32>(Round()(a)); });
  table.add<T>(name + ".s64", type, [](T a) { return saturate<S64>(Round()(a)); });
  table.add<T>(name + ".u64", type, [](T a) { return saturate<U64>(Round()(a)); });
}

// Only correctly rounded operations are here.
template <class T>
void add_real(Table& table, std::string_view type) {
  add_wrapping(table, type);
  add_comparisons<T>(table, type);
  table.add<T, T>("add.rn", type, std::plus());
  table.add<T, T>("sub.rn", type, std::minus());
  table.add<T, T>("mul.rn", type, std::multiplies());
  table.add<T, T>("div.rn", type, std::divides());
  table.add<T, T, T>("fma.rn", type, [](T a, T b, T c) { return std::fma(a, b, c); });
  table.add<T>("rcp.rn", type, [](T a) { return 1 / a; });
  table.add<T>("sqrt.rn", type, [](T a) { return std::sqrt(a); });
  table.add<T>("neg", type, std::negate());
  table.add<T>("abs", type, [](T a) { return std::abs(a); });
  table.add<T, T>("copysign", type, [](T sign, T a) { return std::copysign(a, sign); });
  table.add<T, T>("min", type, [](T a, T b) {
    return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b;
  });
  table.add<T, T>("max", type, [](T a, T b) {
    return a > b || std::isnan(b) || (a == b && std::signbit(b)) ? a : b;
  });
  table.add<T, T>("setp.equ", type, [](T a, T b) { return !std::islessgreater(a, b); });
  table.add<T, T>("setp.neu", type, std::not_equal_to());
  table.add<T, T>("setp.ltu", type, [](T a, T b) { return !(a >= b); });
  table.add<T, T>("setp.leu", type, [](T a, T b) { return !(a > b); });
  table.add<T, T>("setp.gtu", type, [](T a, T b) { return !(a <= b); });
  table.add<T, T>("setp.geu", type, [](T a, T b) { return !(a < b); });
  table.add<T, T>("setp.nan", type, [](T a, T b) { return std::isunordered(a, b); });
  table.add<T, T>("setp.num", type, [](T a, T b) { return !std::isunordered(a, b); });
  add_rounding<T>(table, "cvt.rzi", type, [](T a) { return std::trunc(a); });
  add_rounding<T>(table, "cvt.rni", type, [](T a) { return std::nearbyint(a); });
  add_rounding<T>(table, "cvt.rmi", type, [](T a) { return std::floor(a); });
  add_rounding<T>(table, "cvt.rpi", type, [](T a) { return std::ceil(a); });
}

Table make_table() {
  Table table;
  add_wrapping(table, ".pred");
  add_bitwise<U16>(table, ".b16");
  add_bitwise<U32>(table, ".b32");
  add_bitwise<U64>(table, ".b64");
  add_integer<U16>(table, ".u16");
  add_integer<U32>(table, ".u32");
  add_integer<U64>(table, ".u64");
  add_integer<std::int16_t>(table, ".s16");
  add_integer<S32>(table, ".s32");
  add_integer<S64>(table, ".s64");
  add_integer_conversions<std::uint8_t>(table, ".u8");
  add_integer_conversions<U16>(table, ".u16");
  add_integer_conversions<U32>(table, ".u32");
  add_integer_conversions<U64>(table, ".u64");
  add_integer_conversions<std::int8_t>(table, ".s8");
  add_integer_conversions<std::int16_t>(table, ".s16");
  add_integer_conversions<S32>(table, ".s32");
  add_integer_conversions<S64>(table, ".s64");
  add_leading_bit<U32>(table, ".u32");
  add_leading_bit<U64>(table, ".u64");
  add_real<float>(table, ".f32");
  add_real<double>(table, ".f64");
  // The estimates that reciprocal() refines. That of a double reads and sets only the high words.
  table.add<float>("rcp.approx.ftz", ".f32", [](float a) { return 1 / a; });
  table.add<U64>("rcp.approx.ftz", ".f64", [](U64 a) {
    return to_bits(1 / std::bit_cast<double>(a >> 32 << 32)) >> 32 << 32;
  });
  table.add<float>("cvt.f64", ".f32", [](float a) { return double{a}; });
  table.add<double>("cvt.rn.f32", ".f64", [](double a) { return static_cast<float>(a); });
  table.add<U16, U16>("mov", ".b32", [](U64 low, U64 high) { return high << 16 | low; });
  table.add<U32, U32>("mov", ".b64", [](U64 low, U64 high) { return high << 32 | low; });
  table.add("mov", ".b32", 2, 3, unpack<16>);
  table.add("mov", ".b64", 2, 3, unpack<32>);
  table.add<U32, U32, U32>("prmt", ".b32", [](auto... a) { return permute(a...); });
  table.add<U32, U32, U32>("shf.l.wrap", ".b32", [](U64 a, U64 b, U32 count) {
    return (b << 32 | a) << count % 32 >> 32;
  });
  table.add<U32, U32, U32>("shf.r.wrap", ".b32",
                           [](U64 a, U64 b, U32 count) { return (b << 32 | a) >> count % 32; });

  // All addresses but shared ones, which may be kept in 32 bits, are generic already.
  table.add("cvta.shared", ".u64", 1, 2, move<shared_window>);
  table.add<U32>("cvta.to.shared", ".u64", [](U32 address) { return address; });
  for (const char* space : {".global.u64", ".local.u64", ".const.u64", ".param.u64"}) {
    table.add("cvta", space, 1, 2, move<0>);
    table.add("cvta.to", space, 1, 2, move<0>);
  }
  return table;
}

}  // namespace

bool decode_arithmetic(std::string_view opcode, Instruction& instruction) {
  static const Table& table = *new Table(make_table());  // a kernel may run while statics end
  const auto found =
      table.actions.find(key_of(opcode, instruction.result_count, instruction.row_count));
  if (found != table.actions.end()) instruction.action = found->second;
  return found != table.actions.end();
}

}  // namespace tercet::executor
