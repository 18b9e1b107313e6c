// The one setting of precision. tercet_add_kernels() defines TERCET_SINGLE for a file's variant in
// floats. Host code sees every kernel file in doubles.
#pragma once

#include "common/base/types.h"

#ifdef TERCET_SINGLE
#define TERCET_BY_PRECISION(for_double, for_single) for_single
#else
#define TERCET_BY_PRECISION(for_double, for_single) for_double
#endif

TERCET_TYPES_BEGIN(tercet)

typedef TERCET_BY_PRECISION(double, float) Real;

TERCET_TYPES_END
