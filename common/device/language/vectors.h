// Three-vectors whose components are Packs.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet)

typedef struct {
  Pack x, y, z;
} Vector;

TERCET_INLINE Vector vector_of(Pack x, Pack y, Pack z) {
  Vector v = {x, y, z};
  return v;
}

TERCET_INLINE Pack component(const Vector* v, int i) {
  return i == 0 ? v->x : i == 1 ? v->y : v->z;
}

TERCET_INLINE void set_component(Vector* v, int i, Pack value) {
  *(i == 0 ? &v->x : i == 1 ? &v->y : &v->z) = value;
}

// GCC may copy a whole struct through the stack, in pieces that stall the next load.
TERCET_INLINE void put_vector(Vector* to, Vector v) {
  to->x = v.x;
  to->y = v.y;
  to->z = v.z;
}

TERCET_INLINE Vector held_vector(const Vector* v) {
  return vector_of(held(v->x), held(v->y), held(v->z));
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

// b - s a
TERCET_INLINE Vector less_scaled(Pack s, Vector a, Vector b) {
  return vector_of(fnma(s, a.x, b.x), fnma(s, a.y, b.y), fnma(s, a.z, b.z));
}

// a . b, summed from x to z.
TERCET_INLINE Pack inner(Vector a, Vector b) { return fma(a.z, b.z, fma(a.y, b.y, a.x * b.x)); }

// a . b + c, summed from z to x.
TERCET_INLINE Pack inner_plus(Vector a, Vector b, Pack c) {
  return fma(a.x, b.x, fma(a.y, b.y, fma(a.z, b.z, c)));
}

// c - a . b, likewise.
TERCET_INLINE Pack inner_from(Vector a, Vector b, Pack c) {
  return fnma(a.x, b.x, fnma(a.y, b.y, fnma(a.z, b.z, c)));
}

TERCET_INLINE Vector cross_product(Vector a, Vector b) {
  return vector_of(fma(a.y, b.z, -(a.z * b.y)), fma(a.z, b.x, -(a.x * b.z)),
                   fma(a.x, b.y, -(a.y * b.x)));
}

TERCET_KERNELS_END
