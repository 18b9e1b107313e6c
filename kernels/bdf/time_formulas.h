// The formulas of the BDF and EXT updates, for numbers and Packs of any precision.
#pragma once

// A field or term at the new time, from its three latest levels.
#define BDF_EXTRAPOLATED(ab1, ab2, ab3, newest, older, oldest) \
  ((ab1) * (newest) + (ab2) * (older) + (ab3) * (oldest))

// q B bd2 + q1 B bd3 + q2 B bd4. Only at order 3 is q2 evaluated. At order 1, bd3 must be 0 and q1
// finite.
#define BDF_LAGGED(order, bd2, bd3, bd4, mass, q, q1, q2)                              \
  ((order) == 3 ? (q) * (mass) * (bd2) + (q1) * (mass) * (bd3) + (q2) * (mass) * (bd4) \
                : (q) * (mass) * (bd2) + (q1) * (mass) * (bd3))
