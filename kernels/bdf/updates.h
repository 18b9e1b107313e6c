// The BDF and EXT updates, and the stream kernels that the benchmark compares them with.
// Arrays are padded to whole Packs.
#pragma once

#include "common/device/language/kernel.h"
#include "kernels/bdf/time_formulas.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// q B bd2 + q1 B bd3 + q2 B bd4. Only order 3 uses q2. At order 1, bd3 must be 0 and q1 finite.
TERCET_INLINE Pack lagged(int order, Levels bd, Pack mass, Pack q, Pack q1, Pack q2) {
  const Pack sum = q * mass * splat(bd.newest) + q1 * mass * splat(bd.older);
  return order == 3 ? sum + q2 * mass * splat(bd.oldest) : sum;
}

// bf += (q B bd2 + q1 B bd3 + q2 B bd4) rho/dt. Components lie `stride` apart, and share the mass.
typedef struct {
  int order;
  Levels lags;  // bd2, bd3 and bd4
  Real scale;   // rho/dt
  TERCET_IN(Real) mass;
  TERCET_IN(Real) q;
  TERCET_IN(Real) q1;
  TERCET_IN(Real) q2;  // read only at order 3
  TERCET_INOUT(Real) bf;
} BdfUpdate;

TERCET_INLINE void add_lags(BdfUpdate op, Index at, Pack mass) {
  const Pack sum = lagged(op.order, op.lags, mass, load_pack(op.q, at), load_pack(op.q1, at),
                          op.order == 3 ? load_pack(op.q2, at) : splat(0));
  store_pack(op.bf, at, load_pack(op.bf, at) + sum * op.scale);
}

TERCET_KERNEL bdf_velocity(Team team, Index packs, Index stride, BdfUpdate op) {
  TERCET_FOR_SHARE(team, pack, packs) {
    const Index at = pack * TERCET_PACK_WIDTH;
    const Pack b = load_pack(op.mass, at);
    TERCET_UNROLL
    for (int c = 0; c < 3; ++c) add_lags(op, at + c * stride, b);
  }
}
TERCET_FLOPS(bdf_velocity, 1)  // the count depends on the order, so the host scales `points`

TERCET_KERNEL bdf_scalar(Team team, Index packs, BdfUpdate op) {
  TERCET_FOR_SHARE(team, pack, packs) {
    const Index at = pack * TERCET_PACK_WIDTH;
    add_lags(op, at, load_pack(op.mass, at));
  }
}
TERCET_FLOPS(bdf_scalar, 1)  // likewise

// On entry bf is the explicit term F. Then bf = rho (ab1 F + ab2 F1 + ab3 F2), F2 = F1 and F1 = F.
typedef struct {
  int components;
  TERCET_INOUT(Real) f1;
  TERCET_INOUT(Real) f2;
  TERCET_INOUT(Real) bf;
} ExtUpdate;

TERCET_KERNEL ext_update(Team team, Index packs, Index stride, Levels ab, Real density,
                         ExtUpdate op) {
  TERCET_FOR_SHARE(team, pack, packs) {
    for (Index at = pack * TERCET_PACK_WIDTH; at < op.components * stride; at += stride) {
      const Pack now = load_pack(op.bf, at), before = load_pack(op.f1, at);
      store_pack(op.bf, at, density * extrapolated(ab, now, before, load_pack(op.f2, at)));
      store_pack(op.f2, at, before);
      store_pack(op.f1, at, now);
    }
  }
}
TERCET_FLOPS(ext_update, 6)

// The BDF update's reads and writes, with one addition for each read.
TERCET_KERNEL bdf_stream(Team team, Index packs, Index stride, int components, BdfUpdate op) {
  TERCET_FOR_SHARE(team, pack, packs) {
    const Pack b = load_pack(op.mass, pack * TERCET_PACK_WIDTH);
    for (Index at = pack * TERCET_PACK_WIDTH; at < components * stride; at += stride) {
      const Pack sum = load_pack(op.bf, at) + b + load_pack(op.q, at) + load_pack(op.q1, at);
      store_pack(op.bf, at, op.order == 3 ? sum + load_pack(op.q2, at) : sum);
    }
  }
}

// The EXT update's reads and writes, with no arithmetic.
TERCET_KERNEL ext_stream(Team team, Index packs, Index stride, ExtUpdate op) {
  TERCET_FOR_SHARE(team, pack, packs) {
    for (Index at = pack * TERCET_PACK_WIDTH; at < op.components * stride; at += stride) {
      const Pack now = load_pack(op.bf, at), before = load_pack(op.f1, at);
      store_pack(op.bf, at, load_pack(op.f2, at));
      store_pack(op.f2, at, before);
      store_pack(op.f1, at, now);
    }
  }
}

TERCET_KERNELS_END
