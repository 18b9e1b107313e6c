// Records: four doubles that belong together, such as the unknowns of one node. They are doubles in
// either precision.
//
//   Record, with + - and scalar *;  record_of(a, b, c, d);  record_element(record, k)
//   load_record(array, index), store_record(array, index, record): in an array of doubles. The
//       index is a multiple of 4, so that a GPU can use its widest loads and stores
//   load_real_record, store_real_record: the same in an array of Real
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet)

#if defined(__OPENCL_VERSION__)

typedef double4 Record;
typedef TERCET_BY_PRECISION(double4, float4) RealRecord;

#define load_record(array, index) (*(__global const Record*)((array) + (index)))
#define store_record(array, index, record) (*(__global Record*)((array) + (index)) = (record))
#define load_real_record(array, index) \
  convert_double4(*(__global const RealRecord*)((array) + (index)))
#define store_real_record(array, index, record) \
  (*(__global RealRecord*)((array) + (index)) = \
       TERCET_BY_PRECISION(convert_double4, convert_float4)(record))

TERCET_INLINE Record record_of(double a, double b, double c, double d) {
  return (Record)(a, b, c, d);
}

TERCET_INLINE double record_element(Record record, int k) {
  return k == 0 ? record.x : k == 1 ? record.y : k == 2 ? record.z : record.w;
}

#else

#ifdef TERCET_ON_GPU
template <class T>
struct alignas(16) Four {
  T values[4];
  TERCET_INLINE T operator[](int k) const { return values[k]; }
};

using Record = Four<double>;
using StoredRecord = Record;
using RealRecord = Four<Real>;

TERCET_INLINE Record operator+(Record p, Record q) {
  return {p[0] + q[0], p[1] + q[1], p[2] + q[2], p[3] + q[3]};
}

TERCET_INLINE Record operator*(double s, Record p) {
  return {s * p[0], s * p[1], s * p[2], s * p[3]};
}

TERCET_INLINE Record operator-(Record p, Record q) {
  return {p[0] - q[0], p[1] - q[1], p[2] - q[2], p[3] - q[3]};
}
#else
typedef double Record __attribute__((vector_size(4 * sizeof(double))));
typedef double StoredRecord __attribute__((vector_size(4 * sizeof(double)), aligned(8)));
typedef Real RealRecord __attribute__((vector_size(4 * sizeof(Real)), aligned(sizeof(Real))));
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

template <class Array>
TERCET_INLINE Record load_real_record(Array array, Index index) {
  const RealRecord r = *reinterpret_cast<const RealRecord*>(address_of(array, index, 4));
  return Record{r[0], r[1], r[2], r[3]};
}

template <class Array>
TERCET_INLINE void store_real_record(Array array, Index index, Record r) {
  *reinterpret_cast<RealRecord*>(address_of(array, index, 4)) =
      RealRecord{(Real)r[0], (Real)r[1], (Real)r[2], (Real)r[3]};
}

#endif

TERCET_KERNELS_END
