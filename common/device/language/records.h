// Records: four doubles that belong together, such as the unknowns of one node. An unstructured
// kernel gathers records into Packs, and turns Packs back into records.
//
//   Record, with + - and scalar *;  record_of(a, b, c, d);  record_element(record, k)
//   load_record(array, index), store_record(array, index, record): the index is a multiple of 4,
//       so that a GPU can use its widest loads and stores
//   load_scratch_record, store_scratch_record: the same in scratch
//   gather_records(values, indices, first, stride, offset): element m of the result is the record
//       at values[indices[first + m] stride + offset]
//   load_records(values, first, stride), store_records(scratch, first, stride, packs): the record
//       of element m is at first + m stride
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet)

// Records, with each of their four components as a Pack.
typedef struct {
  Pack a, b, c, d;
} Records;

#if defined(__OPENCL_VERSION__)

typedef double4 Record;
#define load_scratch_record(scratch, index) vload4(0, (scratch) + (index))
#define store_scratch_record(scratch, index, record) vstore4(record, 0, (scratch) + (index))
#if TERCET_PACK_WIDTH == 1
#define load_record(array, index) (*(__global const Record*)((array) + (index)))
#define store_record(array, index, record) (*(__global Record*)((array) + (index)) = (record))
#else
#define load_record(array, index) vload4(0, (array) + (index))
#define store_record(array, index, record) vstore4(record, 0, (array) + (index))
#endif

TERCET_INLINE Record record_of(double a, double b, double c, double d) {
  return (Record)(a, b, c, d);
}

TERCET_INLINE double record_element(Record record, int k) {
  return k == 0 ? record.x : k == 1 ? record.y : k == 2 ? record.z : record.w;
}

#else

#ifdef TERCET_ON_GPU
struct alignas(16) Record {
  double values[4];
  TERCET_INLINE double operator[](int k) const { return values[k]; }
};

TERCET_INLINE Record operator+(Record p, Record q) {
  return {p[0] + q[0], p[1] + q[1], p[2] + q[2], p[3] + q[3]};
}

TERCET_INLINE Record operator*(double s, Record p) {
  return {s * p[0], s * p[1], s * p[2], s * p[3]};
}

TERCET_INLINE Record operator-(Record p, Record q) {
  return {p[0] - q[0], p[1] - q[1], p[2] - q[2], p[3] - q[3]};
}

using StoredRecord = Record;
#else
typedef double Record __attribute__((vector_size(32)));
typedef double StoredRecord __attribute__((vector_size(32), aligned(8)));
#endif

TERCET_INLINE Record record_of(double a, double b, double c, double d) {
  return Record{a, b, c, d};
}
TERCET_INLINE double record_element(Record record, int k) { return record[k]; }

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

#if TERCET_PACK_WIDTH >= 4 && (defined(__GNUC__) || defined(__clang__))

// Compilers do not find these shuffles from subscripts. A Pack is one or two runs of four elements,
// and the indices are those for the first run of two Packs of width W.
#if defined(__clang__) || __GNUC__ >= 12
#define TERCET_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define TERCET_RUN(pack, k) TERCET_PICK(pack, pack, k, (k) + 1, (k) + 2, (k) + 3)
#else
#define TERCET_PICK(a, b, ...) __builtin_shuffle(a, b, Mask{__VA_ARGS__})
#define TERCET_RUN(pack, k) record_of((pack)[k], (pack)[(k) + 1], (pack)[(k) + 2], (pack)[(k) + 3])
#endif

#if TERCET_PACK_WIDTH == 4
#define TERCET_SHUFFLE(a, b, i, j, k, l) TERCET_PICK(a, b, i, j, k, l)
#define TERCET_JOINED(rows, k) ((rows)[k])
#else
#define TERCET_SHUFFLE(a, b, i, j, k, l) \
  TERCET_PICK(a, b, i, j, k, l, (i) + 4, (j) + 4, (k) + 4, (l) + 4)
#if defined(__clang__)
#define TERCET_JOINED(rows, k) TERCET_PICK((rows)[k], (rows)[(k) + 4], 0, 1, 2, 3, 4, 5, 6, 7)
#elif defined(__AVX512F__)
#define TERCET_JOINED(rows, k) \
  _mm512_maskz_insertf64x4(0xff, _mm512_castpd256_pd512((rows)[k]), (rows)[(k) + 4], 1)
#else
TERCET_INLINE Pack joined(Record p, Record q) {
  return Pack{p[0], p[1], p[2], p[3], q[0], q[1], q[2], q[3]};
}
#define TERCET_JOINED(rows, k) joined((rows)[k], (rows)[(k) + 4])
#endif
#endif

// Transposes each run by itself.
TERCET_INLINE Records transposed(Records in) {
  enum { W = TERCET_PACK_WIDTH };
  const Records pairs = {
      TERCET_SHUFFLE(in.a, in.b, 0, W, 2, W + 2), TERCET_SHUFFLE(in.a, in.b, 1, W + 1, 3, W + 3),
      TERCET_SHUFFLE(in.c, in.d, 0, W, 2, W + 2), TERCET_SHUFFLE(in.c, in.d, 1, W + 1, 3, W + 3)};
  const Records out = {TERCET_SHUFFLE(pairs.a, pairs.c, 0, 1, W, W + 1),
                       TERCET_SHUFFLE(pairs.b, pairs.d, 0, 1, W, W + 1),
                       TERCET_SHUFFLE(pairs.a, pairs.c, 2, 3, W + 2, W + 3),
                       TERCET_SHUFFLE(pairs.b, pairs.d, 2, 3, W + 2, W + 3)};
  return out;
}

TERCET_INLINE Records packs_of(const Record* rows) {
  const Records runs = {TERCET_JOINED(rows, 0), TERCET_JOINED(rows, 1), TERCET_JOINED(rows, 2),
                        TERCET_JOINED(rows, 3)};
  return transposed(runs);
}

TERCET_INLINE void split_runs(Pack runs, Record* rows) {
  rows[0] = TERCET_RUN(runs, 0);
#if TERCET_PACK_WIDTH == 8
  rows[4] = TERCET_RUN(runs, 4);
#endif
}

TERCET_INLINE void rows_of(Records packs, Record* rows) {
  const Records runs = transposed(packs);
  split_runs(runs.a, rows);
  split_runs(runs.b, rows + 1);
  split_runs(runs.c, rows + 2);
  split_runs(runs.d, rows + 3);
}

#else

TERCET_INLINE Pack component_of(const Record* rows, int k) {
  double elements[TERCET_PACK_WIDTH];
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

TERCET_INLINE Records gather_records(TERCET_IN(double) values, TERCET_IN(int) indices, Index first,
                                     int stride, int offset) {
  Record rows[TERCET_PACK_WIDTH];
  TERCET_UNROLL
  for (int m = 0; m < TERCET_PACK_WIDTH; ++m) {
    rows[m] = load_record(values, (Index)indices[first + m] * stride + offset);
  }
  return packs_of(rows);
}

TERCET_INLINE Records load_records(TERCET_IN(double) values, Index first, Index stride) {
  Record rows[TERCET_PACK_WIDTH];
  TERCET_UNROLL
  for (int m = 0; m < TERCET_PACK_WIDTH; ++m) rows[m] = load_record(values, first + m * stride);
  return packs_of(rows);
}

TERCET_INLINE void store_records(Scratch scratch, Index first, int stride, Records packs) {
  Record rows[TERCET_PACK_WIDTH];
  rows_of(packs, rows);
  TERCET_UNROLL
  for (int m = 0; m < TERCET_PACK_WIDTH; ++m)
    store_scratch_record(scratch, first + m * stride, rows[m]);
}

TERCET_KERNELS_END
