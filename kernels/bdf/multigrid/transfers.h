// The cycle's kernels for any degree. A team has one group of elements.
// `weights` are 1 over a node's number of copies, and 0 where it is masked.
#pragma once

#include "kernels/bdf/multigrid/pointwise.h"
#include "kernels/bdf/tensor_product.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Applies the matrix along all three directions, from `columns` nodes along an edge to `rows`. The
// source is first multiplied by `source_weights`, and the result is set to 0 wherever `weights` is.
// Either of those may be empty.
TERCET_KERNEL change_degree(Team team, int rows, int columns, TERCET_IN(Real) matrix,
                            TERCET_IN(Real) source_weights, TERCET_IN(Real) source,
                            TERCET_IN(Real) weights, TERCET_OUT(Real) result) {
  const Scratch scratch = team_scratch(team);
  const int given = columns * columns * columns, wanted = rows * rows * rows;
  const Index from = team_index(team) * given * TERCET_PACK_WIDTH;
  const Index to = team_index(team) * wanted * TERCET_PACK_WIDTH;
  TERCET_FOR_EACH(team, p, 0, given) {
    const Pack value = BDF_GET(source, from, p);
    BDF_PUT(scratch, 0, p,
            is_given(source_weights) ? BDF_GET(source_weights, from, p) * value : value);
  }
  const int product = tensor_product(team, matrix, rows, columns);
  TERCET_FOR_EACH(team, p, 0, wanted) {
    Pack value = BDF_GET(scratch, 0, product + p);
    if (is_given(weights)) value = choose(BDF_GET(weights, to, p) > splat(0), value, splat(0));
    BDF_PUT(result, to, p, value);
  }
}
TERCET_FLOPS(change_degree, 2)  // the host gives the count of fma as `points`

TERCET_KERNEL jacobi_direction(Team team, Layout layout, Real keep, Real gain,
                               TERCET_IN(Real) inverse_diagonal, TERCET_IN(Real) residual,
                               TERCET_IN(Real) solution, TERCET_INOUT(Real) direction) {
  BDF_FOR_POINTS(team, layout, at) {
    store_direction(at, keep, gain, load_pack(inverse_diagonal, at) * load_pack(residual, at),
                    solution, direction);
  }
}

TERCET_KERNELS_END
