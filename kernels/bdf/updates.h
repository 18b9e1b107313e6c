// The BDF and EXT updates, and the stream kernels that the benchmark compares them with.
// Arrays are padded to whole Packs.
#pragma once

#include "common/device/language/kernel.h"
#include "kernels/bdf/time_formulas.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// bf += (q B bd2 + q1 B bd3 + q2 B bd4) rho/dt
TERCET_INLINE void add_lags(Index at, Pack mass, int order, Real bd2, Real bd3, Real bd4,
                            Real scale, TERCET_IN(Real) q, TERCET_IN(Real) q1, TERCET_IN(Real) q2,
                            TERCET_INOUT(Real) bf) {
  const Pack sum = BDF_LAGGED(order, bd2, bd3, bd4, mass, load_pack(q, at), load_pack(q1, at),
                              load_pack(q2, at));
  store_pack(bf, at, load_pack(bf, at) + sum * scale);
}

// The three components lie `stride` apart, and share the mass. `scale` is rho/dt.
TERCET_KERNEL bdf_velocity(Team team, Index packs, Index stride, int order, Real bd2, Real bd3,
                           Real bd4, Real scale, TERCET_IN(Real) mass, TERCET_IN(Real) q,
                           TERCET_IN(Real) q1, TERCET_IN(Real) q2, TERCET_INOUT(Real) bf) {
  TERCET_FOR_SHARE(team, pack, packs) {
    const Index at = pack * TERCET_PACK_WIDTH;
    const Pack b = load_pack(mass, at);
    TERCET_UNROLL
    for (int c = 0; c < 3; ++c) {
      add_lags(at + c * stride, b, order, bd2, bd3, bd4, scale, q, q1, q2, bf);
    }
  }
}
TERCET_FLOPS(bdf_velocity, 1)  // the count depends on the order, so the host scales `points`

TERCET_KERNEL bdf_scalar(Team team, Index packs, int order, Real bd2, Real bd3, Real bd4,
                         Real scale, TERCET_IN(Real) mass, TERCET_IN(Real) q, TERCET_IN(Real) q1,
                         TERCET_IN(Real) q2, TERCET_INOUT(Real) bf) {
  TERCET_FOR_SHARE(team, pack, packs) {
    const Index at = pack * TERCET_PACK_WIDTH;
    add_lags(at, load_pack(mass, at), order, bd2, bd3, bd4, scale, q, q1, q2, bf);
  }
}
TERCET_FLOPS(bdf_scalar, 1)  // likewise

// On entry bf is the explicit term F. Then bf = rho (ab1 F + ab2 F1 + ab3 F2), F2 = F1 and F1 = F.
TERCET_KERNEL ext_update(Team team, Index packs, Index stride, int components, Real ab1, Real ab2,
                         Real ab3, Real density, TERCET_INOUT(Real) f1, TERCET_INOUT(Real) f2,
                         TERCET_INOUT(Real) bf) {
  TERCET_FOR_SHARE(team, pack, packs) {
    for (Index at = pack * TERCET_PACK_WIDTH; at < components * stride; at += stride) {
      const Pack now = load_pack(bf, at), before = load_pack(f1, at);
      store_pack(bf, at, density * BDF_EXTRAPOLATED(ab1, ab2, ab3, now, before, load_pack(f2, at)));
      store_pack(f2, at, before);
      store_pack(f1, at, now);
    }
  }
}
TERCET_FLOPS(ext_update, 6)

// The BDF update's reads and writes, with one addition for each read.
TERCET_KERNEL bdf_stream(Team team, Index packs, Index stride, int components, int order,
                         TERCET_IN(Real) mass, TERCET_IN(Real) q, TERCET_IN(Real) q1,
                         TERCET_IN(Real) q2, TERCET_INOUT(Real) bf) {
  TERCET_FOR_SHARE(team, pack, packs) {
    const Pack b = load_pack(mass, pack * TERCET_PACK_WIDTH);
    for (Index at = pack * TERCET_PACK_WIDTH; at < components * stride; at += stride) {
      const Pack sum = load_pack(bf, at) + b + load_pack(q, at) + load_pack(q1, at);
      store_pack(bf, at, order == 3 ? sum + load_pack(q2, at) : sum);
    }
  }
}

// The EXT update's reads and writes, with no arithmetic.
TERCET_KERNEL ext_stream(Team team, Index packs, Index stride, int components,
                         TERCET_INOUT(Real) f1, TERCET_INOUT(Real) f2, TERCET_INOUT(Real) bf) {
  TERCET_FOR_SHARE(team, pack, packs) {
    for (Index at = pack * TERCET_PACK_WIDTH; at < components * stride; at += stride) {
      const Pack now = load_pack(bf, at), before = load_pack(f1, at);
      store_pack(bf, at, load_pack(f2, at));
      store_pack(f2, at, before);
      store_pack(f1, at, now);
    }
  }
}

TERCET_KERNELS_END
