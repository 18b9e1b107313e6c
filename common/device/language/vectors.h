// Three-vectors whose components are Packs.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet)

typedef struct {
  Pack x, y, z;
} Vector;

TERCET_INLINE Vector vector_of(Pack x, Pack y, Pack z) {
  const Vector v = {x, y, z};
  return v;
}

TERCET_INLINE Vector plus(Vector a, Vector b) { return vector_of(a.x + b.x, a.y + b.y, a.z + b.z); }
TERCET_INLINE Vector minus(Vector a, Vector b) {
  return vector_of(a.x - b.x, a.y - b.y, a.z - b.z);
}
TERCET_INLINE Vector scaled(Pack s, Vector a) { return vector_of(s * a.x, s * a.y, s * a.z); }

// s a + b
TERCET_INLINE Vector add_scaled(Pack s, Vector a, Vector b) {
  return vector_of(fma(s, a.x, b.x), fma(s, a.y, b.y), fma(s, a.z, b.z));
}

// a . b, summed from x to z.
TERCET_INLINE Pack inner(Vector a, Vector b) { return fma(a.z, b.z, fma(a.y, b.y, a.x * b.x)); }

// a . b + c, summed from z to x.
TERCET_INLINE Pack inner_plus(Vector a, Vector b, Pack c) {
  return fma(a.x, b.x, fma(a.y, b.y, fma(a.z, b.z, c)));
}

TERCET_INLINE Vector cross_product(Vector a, Vector b) {
  return vector_of(fma(a.y, b.z, -(a.z * b.y)), fma(a.z, b.x, -(a.x * b.z)),
                   fma(a.x, b.y, -(a.y * b.x)));
}

TERCET_KERNELS_END
