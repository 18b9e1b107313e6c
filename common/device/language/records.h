// Records: four Reals that belong together, such as the unknowns of one node. An unstructured
// kernel gathers records into Packs, and turns Packs back into records.
//
//   Record, with + - and scalar *;  record_of(a, b, c, d);  record_element(record, k)
//   load_record(array, index), store_record(array, index, record): the index is a multiple of 4,
//       so that a GPU can use its widest loads and stores
//   load_scratch_record, store_scratch_record: the same in scratch
//   gather_records(values, indices, first, stride, offset): element m of the result is the record
//       at values[indices[first + m] stride + offset]
//   gather_scratch_records(scratch, places, offset): the same for those at places[m] + offset
//   load_records(values, first, stride): the record of element m is at first + m stride
//   rows_of(packs, rows): a Record for each element
//   pairs_of(first, second, pairs), if TERCET_PAIRS_RECORDS: a Pack of two records for each element
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet)

// Records, with each of their four components as a Pack.
typedef struct {
  Pack a, b, c, d;
} Records;

#if defined(__OPENCL_VERSION__)

typedef TERCET_BY_PRECISION(double4, float4) Record;
#define load_scratch_record(scratch, index) vload4(0, (scratch) + (index))
#if TERCET_PACK_WIDTH == 1
#define store_scratch_record(scratch, index, record) vstore4(record, 0, (scratch) + (index))
#define load_record(array, index) (*(__global const Record*)((array) + (index)))
#define store_record(array, index, record) (*(__global Record*)((array) + (index)) = (record))
#else
#define load_record(array, index) vload4(0, (array) + (index))
#define store_record(array, index, record) store_whole((array) + (index), record)
#define store_scratch_record store_record
#if TERCET_PACK_WIDTH != 4
TERCET_STORE_WHOLE(__global, Record)
TERCET_STORE_WHOLE(__local, Record)
#endif
#endif

TERCET_INLINE Record record_of(Real a, Real b, Real c, Real d) { return (Record)(a, b, c, d); }

TERCET_INLINE Real record_element(Record record, int k) {
  return k == 0 ? record.x : k == 1 ? record.y : k == 2 ? record.z : record.w;
}

#else

#ifdef TERCET_ON_GPU
struct alignas(16) Record {
  Real values[4];
  TERCET_INLINE Real operator[](int k) const { return values[k]; }
};

TERCET_INLINE Record operator+(Record p, Record q) {
  return {p[0] + q[0], p[1] + q[1], p[2] + q[2], p[3] + q[3]};
}

TERCET_INLINE Record operator*(Real s, Record p) {
  return {s * p[0], s * p[1], s * p[2], s * p[3]};
}

TERCET_INLINE Record operator-(Record p, Record q) {
  return {p[0] - q[0], p[1] - q[1], p[2] - q[2], p[3] - q[3]};
}

using StoredRecord = Record;
#else
typedef Real Record __attribute__((vector_size(4 * sizeof(Real))));
typedef Real StoredRecord __attribute__((vector_size(4 * sizeof(Real)), aligned(sizeof(Real))));
#endif

TERCET_INLINE Record record_of(Real a, Real b, Real c, Real d) { return Record{a, b, c, d}; }
TERCET_INLINE Real record_element(Record record, int k) { return record[k]; }

template <class Array>
TERCET_INLINE Record load_record(Array array, Index index) {
  return *reinterpret_cast<const StoredRecord*>(address_of(array, index, 4));
}

template <class Array>
TERCET_INLINE void store_record(Array array, Index index, Record record) {
  *reinterpret_cast<StoredRecord*>(address_of(array, index, 4)) = record;
}

TERCET_INLINE Record load_scratch_record(Scratch scratch, Index index) {
  return load_record(scratch, index);
}

TERCET_INLINE void store_scratch_record(Scratch scratch, Index index, Record record) {
  store_record(scratch, index, record);
}

#endif

#if (TERCET_PACK_WIDTH == 4 || TERCET_PACK_WIDTH == 8) && (defined(__GNUC__) || defined(__clang__))

// Transposes between records and Packs, as explicit shuffles. Compilers do not find these in a loop
// over subscripts.
#if defined(__clang__) || __GNUC__ >= 12
#define TERCET_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define TERCET_RUN(pack, k) TERCET_PICK(pack, pack, k, (k) + 1, (k) + 2, (k) + 3)
#else
#define TERCET_PICK(a, b, ...) __builtin_shuffle(a, b, Mask{__VA_ARGS__})
#define TERCET_RUN(pack, k) record_of((pack)[k], (pack)[(k) + 1], (pack)[(k) + 2], (pack)[(k) + 3])
#endif

// (a0, b0, a2, b2, ...), or if `odd` is set (a1, b1, a3, b3, ...).
TERCET_INLINE Pack interleaved(Pack a, Pack b, int odd) {
#if TERCET_PACK_WIDTH == 4
  return odd != 0 ? TERCET_PICK(a, b, 1, 5, 3, 7) : TERCET_PICK(a, b, 0, 4, 2, 6);
#else
  return odd != 0 ? TERCET_PICK(a, b, 1, 9, 3, 11, 5, 13, 7, 15)
                  : TERCET_PICK(a, b, 0, 8, 2, 10, 4, 12, 6, 14);
#endif
}

// (a0, a1, a4, a5, b0, b1, b4, b5), or if `odd` is set the other pairs. Packs of four give (a0, a1,
// b0, b1) or (a2, a3, b2, b3).
TERCET_INLINE Pack alternate_twos(Pack a, Pack b, int odd) {
#if TERCET_PACK_WIDTH == 4
  return odd != 0 ? TERCET_PICK(a, b, 2, 3, 6, 7) : TERCET_PICK(a, b, 0, 1, 4, 5);
#elif defined(__AVX512F__) && !defined(__clang__)  // GCC would take a slower instruction
  return odd != 0 ? _mm512_maskz_shuffle_f64x2(0xff, a, b, 0xdd)
                  : _mm512_maskz_shuffle_f64x2(0xff, a, b, 0x88);
#else
  return odd != 0 ? TERCET_PICK(a, b, 2, 3, 6, 7, 10, 11, 14, 15)
                  : TERCET_PICK(a, b, 0, 1, 4, 5, 8, 9, 12, 13);
#endif
}

// A Pack of rows[0], followed by rows[2] if a Pack has eight values.
TERCET_INLINE Pack joined(const Record* rows) {
#if TERCET_PACK_WIDTH == 4
  return rows[0];
#elif defined(__clang__)
  return TERCET_PICK(rows[0], rows[2], 0, 1, 2, 3, 4, 5, 6, 7);
#elif defined(__AVX512F__)
  return _mm512_maskz_insertf64x4(0xff, _mm512_castpd256_pd512(rows[0]), rows[2], 1);
#else
  const Record p = rows[0], q = rows[2];
  return Pack{p[0], p[1], p[2], p[3], q[0], q[1], q[2], q[3]};
#endif
}

TERCET_INLINE Records packs_of(const Record* rows) {
  const Record* later = rows + TERCET_PACK_WIDTH / 2;
  Pack packs[4];
  TERCET_UNROLL
  for (int odd = 0; odd < 2; ++odd) {
    const Pack low = interleaved(joined(rows), joined(rows + 1), odd);
    const Pack high = interleaved(joined(later), joined(later + 1), odd);
    packs[odd] = alternate_twos(low, high, 0);
    packs[odd + 2] = alternate_twos(low, high, 1);
  }
  const Records records = {packs[0], packs[1], packs[2], packs[3]};
  return records;
}

TERCET_INLINE void rows_of(Records packs, Record* rows) {
  TERCET_UNROLL
  for (int odd = 0; odd < 2; ++odd) {
    const Pack low = interleaved(packs.a, packs.b, odd), high = interleaved(packs.c, packs.d, odd);
#if TERCET_PACK_WIDTH == 4
    rows[odd] = alternate_twos(low, high, 0);
    rows[odd + 2] = alternate_twos(low, high, 1);
#else
    const Pack first = TERCET_PICK(low, high, 0, 1, 8, 9, 4, 5, 12, 13);
    const Pack second = TERCET_PICK(low, high, 2, 3, 10, 11, 6, 7, 14, 15);
    rows[odd] = TERCET_RUN(first, 0);
    rows[odd + 2] = TERCET_RUN(second, 0);
    rows[odd + 4] = TERCET_RUN(first, 4);
    rows[odd + 6] = TERCET_RUN(second, 4);
#endif
  }
}

#else

TERCET_INLINE Pack component_of(const Record* rows, int k) {
  Real elements[TERCET_PACK_WIDTH];
  TERCET_UNROLL
  for (int m = 0; m < TERCET_PACK_WIDTH; ++m) elements[m] = record_element(rows[m], k);
  return pack_of(elements);
}

TERCET_INLINE Records packs_of(const Record* rows) {
  const Records packs = {component_of(rows, 0), component_of(rows, 1), component_of(rows, 2),
                         component_of(rows, 3)};
  return packs;
}

TERCET_INLINE void rows_of(Records packs, Record* rows) {
  TERCET_UNROLL
  for (int m = 0; m < TERCET_PACK_WIDTH; ++m) {
    rows[m] = record_of(pack_element(packs.a, m), pack_element(packs.b, m),
                        pack_element(packs.c, m), pack_element(packs.d, m));
  }
}

#endif

TERCET_INLINE Records gather_records(TERCET_IN(Real) values, TERCET_IN(int) indices, Index first,
                                     int stride, int offset) {
  Record rows[TERCET_PACK_WIDTH];
  TERCET_UNROLL
  for (int m = 0; m < TERCET_PACK_WIDTH; ++m) {
    rows[m] = load_record(values, (Index)indices[first + m] * stride + offset);
  }
  return packs_of(rows);
}

TERCET_INLINE Records gather_scratch_records(Scratch scratch, const Index* places, int offset) {
  Record rows[TERCET_PACK_WIDTH];
  TERCET_UNROLL
  for (int m = 0; m < TERCET_PACK_WIDTH; ++m)
    rows[m] = load_scratch_record(scratch, places[m] + offset);
  return packs_of(rows);
}

TERCET_INLINE Records load_records(TERCET_IN(Real) values, Index first, Index stride) {
  Record rows[TERCET_PACK_WIDTH];
  TERCET_UNROLL
  for (int m = 0; m < TERCET_PACK_WIDTH; ++m) rows[m] = load_record(values, first + m * stride);
  return packs_of(rows);
}

#if TERCET_PACK_WIDTH == 8 && (defined(__GNUC__) || defined(__clang__))

#define TERCET_PAIRS_RECORDS

// An 8 by 8 transpose: pairs[m] is element m's record in `first`, followed by its record in
// `second`.
TERCET_INLINE void pairs_of(Records first, Records second, Pack* pairs) {
  const Pack in[8] = {first.a, first.b, first.c, first.d, second.a, second.b, second.c, second.d};
  TERCET_UNROLL
  for (int odd = 0; odd < 2; ++odd) {
    Pack twos[4];
    TERCET_UNROLL
    for (int k = 0; k < 4; ++k) twos[k] = interleaved(in[2 * k], in[2 * k + 1], odd);
    TERCET_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Pack low = alternate_twos(twos[0], twos[1], side);
      const Pack high = alternate_twos(twos[2], twos[3], side);
      pairs[odd + 2 * side] = alternate_twos(low, high, 0);
      pairs[odd + 2 * side + 4] = alternate_twos(low, high, 1);
    }
  }
}

#endif

TERCET_KERNELS_END
