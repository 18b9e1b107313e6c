// Rows: the few Reals of one node, which lie side by side in memory. An unstructured kernel gathers
// a row for each element of a Pack, computes on Packs, and adds the results back as rows.
//
//   gather_rows(array, list, stride, size, packs)
//       element m of packs[v] = array[list[m] stride + v], for v < size, which is 4 or ROW_SIZE.
//       Rows begin at multiples of their size, and the array needs ROW_OVERHANG more values
//   load_row, store_row(array, first, row)   ROW_SIZE values, to or from a lane's own
//
// For a team of one lane:
//   turn_to_rows(packs)                      rearranges ROW_SIZE Packs for add_row()
//   add_row(row, packs, m)                   adds element m of each to the array `row`
#pragma once

#include "common/device/language/records.h"

TERCET_TYPES_BEGIN(tercet)

enum { ROW_SIZE = 8, ROW_OVERHANG = 4 };

TERCET_TYPES_END

TERCET_KERNELS_BEGIN(tercet)

#if TERCET_PACK_WIDTH == 1

#ifdef __OPENCL_VERSION__
#define TERCET_FOUR_AT(array, index) (*(__global RealRecord*)((array) + (index)))
#define TERCET_FOUR(a, b, c, d) ((RealRecord)(a, b, c, d))
#define TERCET_VALUES_OF(four) (four).x, (four).y, (four).z, (four).w
#else
#define TERCET_FOUR_AT(array, index) (*(RealRecord*)address_of(array, index, 4))
#define TERCET_FOUR(a, b, c, d) (RealRecord{a, b, c, d})
#define TERCET_VALUES_OF(four) (four)[0], (four)[1], (four)[2], (four)[3]
#endif

TERCET_INLINE void gather_rows(TERCET_IN(Real) array, TERCET_IN(int) list, int stride, int size,
                               Pack* packs) {
  TERCET_UNROLL
  for (int v = 0; v < size; v += 4) {
    const RealRecord four = TERCET_FOUR_AT(array, (Index)list[0] * stride + v);
    const Real values[4] = {TERCET_VALUES_OF(four)};
    TERCET_UNROLL
    for (int k = 0; k < 4; ++k) packs[v + k] = values[k];
  }
}

TERCET_INLINE void load_row(TERCET_INOUT(Real) array, Index first, Real* row) {
  const RealRecord low = TERCET_FOUR_AT(array, first), high = TERCET_FOUR_AT(array, first + 4);
  const Real values[ROW_SIZE] = {TERCET_VALUES_OF(low), TERCET_VALUES_OF(high)};
  TERCET_UNROLL
  for (int v = 0; v < ROW_SIZE; ++v) row[v] = values[v];
}

TERCET_INLINE void store_row(TERCET_INOUT(Real) array, Index first, const Real* row) {
  TERCET_FOUR_AT(array, first) = TERCET_FOUR(row[0], row[1], row[2], row[3]);
  TERCET_FOUR_AT(array, first + 4) = TERCET_FOUR(row[4], row[5], row[6], row[7]);
}

#else

enum { SQUARE_SIDE = TERCET_PACK_WIDTH < ROW_SIZE ? TERCET_PACK_WIDTH : ROW_SIZE };

#ifdef __OPENCL_VERSION__
typedef TERCET_BY_PRECISION(double8, float8) __attribute__((aligned(sizeof(Real)))) Row;
#define TERCET_ROW_AT(array, index) (*(__global Row*)((array) + (index)))
#else
typedef Real Row __attribute__((vector_size(ROW_SIZE * sizeof(Real)), aligned(sizeof(Real))));
#define TERCET_ROW_AT(array, index) (*(Row*)address_of(array, index, ROW_SIZE))
#endif

// The list f(0), f(1), ..., with a term for each element of a Pack.
#define TERCET_LIST_2(f, k, s) f(k, s), f((k) + 1, s)
#define TERCET_LIST_4(f, k, s) TERCET_LIST_2(f, k, s), TERCET_LIST_2(f, (k) + 2, s)
#define TERCET_LIST_8(f, k, s) TERCET_LIST_4(f, k, s), TERCET_LIST_4(f, (k) + 4, s)
#if TERCET_PACK_WIDTH == 2
#define TERCET_LIST(f, s) TERCET_LIST_2(f, 0, s)
#elif TERCET_PACK_WIDTH == 4
#define TERCET_LIST(f, s) TERCET_LIST_4(f, 0, s)
#elif TERCET_PACK_WIDTH == 8
#define TERCET_LIST(f, s) TERCET_LIST_8(f, 0, s)
#else
#define TERCET_LIST(f, s) TERCET_LIST_8(f, 0, s), TERCET_LIST_8(f, 8, s)
#endif

#ifdef __clang__
#define TERCET_PICK(a, b, f, s) __builtin_shufflevector(a, b, TERCET_LIST(f, s))
#else
#define TERCET_PICK(a, b, f, s) __builtin_shuffle(a, b, Mask{TERCET_LIST(f, s)})
#endif

#define TERCET_SAME(k, s) (k)

// Of two Packs cut into runs of s elements: the even runs of both in turn, or the odd runs.
#define TERCET_EVEN_RUNS(k, s) ((k) / (s) % 2 == 0 ? (k) : (k) - (s) + TERCET_PACK_WIDTH)
#define TERCET_ODD_RUNS(k, s) (TERCET_EVEN_RUNS(k, s) + (s))

// In each run of four: (a0, a2, b0, b2), or (a1, a3, b1, b3). For floats that is one instruction.
#define TERCET_EVEN_FOURS(k, s) ((k) / 4 * 4 + (k) % 2 * 2 + (k) / 2 % 2 * TERCET_PACK_WIDTH)
#define TERCET_ODD_FOURS(k, s) (TERCET_EVEN_FOURS(k, s) + 1)

// One step of a transpose, on each two Packs that lie s apart. `kind` is RUNS or FOURS.
#define TERCET_SHUFFLE_PAIRS(packs, s, kind)                         \
  TERCET_UNROLL                                                      \
  for (int m = 0; m < SQUARE_SIDE; ++m) {                            \
    if ((m & (s)) != 0) continue;                                    \
    const Pack low = (packs)[m], high = (packs)[m + (s)];            \
    (packs)[m] = TERCET_PICK(low, high, TERCET_EVEN_##kind, s);      \
    (packs)[m + (s)] = TERCET_PICK(low, high, TERCET_ODD_##kind, s); \
  }

// Transposes SQUARE_SIDE Packs, in squares. The long runs go first, so that
// results which nobody reads cost little.
TERCET_INLINE void transpose(Pack* packs){
#if TERCET_PACK_WIDTH > 4
    TERCET_SHUFFLE_PAIRS(packs, 4, RUNS)
#endif
#if defined(TERCET_SINGLE) && TERCET_PACK_WIDTH > 2
        TERCET_SHUFFLE_PAIRS(packs, 1, FOURS) TERCET_SHUFFLE_PAIRS(packs, 2, FOURS)
#else
#if TERCET_PACK_WIDTH > 2
    TERCET_SHUFFLE_PAIRS(packs, 2, RUNS)
#endif
        TERCET_SHUFFLE_PAIRS(packs, 1, RUNS)
#endif
}

// A Pack from a row. One of sixteen floats holds the rows m and m + 8.
TERCET_INLINE Pack load_rows(TERCET_IN(Real) array, TERCET_IN(int) list, int stride, int m) {
  const Index first = (Index)list[m] * stride;
#if TERCET_PACK_WIDTH <= 8
  return load_pack(array, first);
#else
  const Row low = TERCET_ROW_AT(array, first),
            high = TERCET_ROW_AT(array, (Index)list[m + 8] * stride);
#if defined(__clang__)
  return TERCET_PICK(low, high, TERCET_SAME, 0);
#elif defined(__AVX512DQ__)
  return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
#else
  const Row both[2] = {low, high};
  return std::bit_cast<Pack>(both);
#endif
#endif
}

TERCET_INLINE void gather_rows(TERCET_IN(Real) array, TERCET_IN(int) list, int stride, int size,
                               Pack* packs) {
  TERCET_UNROLL
  for (int v = 0; v < size; v += SQUARE_SIDE) {
    Pack square[SQUARE_SIDE];
    TERCET_UNROLL
    for (int m = 0; m < SQUARE_SIDE; ++m)
      square[m] = load_rows(array_from(array, v), list, stride, m);
    transpose(square);
    TERCET_UNROLL
    for (int m = 0; m < smaller(SQUARE_SIDE, size); ++m) packs[v + m] = square[m];
  }
}

TERCET_INLINE void load_row(TERCET_INOUT(Real) array, Index first, Real* row) {
  for (int v = 0; v < ROW_SIZE; ++v) row[v] = array[first + v];
}

TERCET_INLINE void store_row(TERCET_INOUT(Real) array, Index first, const Real* row) {
  for (int v = 0; v < ROW_SIZE; ++v) array[first + v] = row[v];
}

TERCET_INLINE void turn_to_rows(Pack* packs) {
  TERCET_UNROLL
  for (int v = 0; v < ROW_SIZE; v += SQUARE_SIDE) transpose(packs + v);
}

TERCET_INLINE void add_row(TERCET_INOUT(Real) row, const Pack* packs, int m) {
#if TERCET_PACK_WIDTH <= 8
  TERCET_UNROLL
  for (int v = 0; v < ROW_SIZE; v += TERCET_PACK_WIDTH)
    store_pack(row, v, load_pack(row, v) + packs[v + m]);
#else
  TERCET_ROW_AT(row, 0) += ((const Row*)(packs + m % 8))[m / 8];
#endif
}

#endif

TERCET_KERNELS_END
