// The element operators as their equations read, for any degree: `kernels = "plain"`. pointwise.h
// has each operator's arrays, their shapes and the symbols, and elements.h the tuned kernels.
//
// Except in plain_convect, a team has one group of elements. Its lanes share out their points, and
// a Pack holds the same point of each element.
#pragma once

#include "kernels/bdf/pointwise.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

typedef struct {
  int n;                       // nodes along an edge
  TERCET_IN(Real) derivative;  // [n][n] D(i, m): the slope at node i of basis function m
} PlainBasis;

// Point p = i + n j + n^2 k of the team's group.
TERCET_INLINE Site own_site(Team team, Layout layout, int p) {
  return site_of(layout, team_index(team), p);
}

// u(i, j, k), in component c of the field u.
TERCET_INLINE Pack node_value(Team team, Layout layout, int n, TERCET_IN(Real) u, int c, int i,
                              int j, int k) {
  return load_pack(u, c * layout.stride + own_site(team, layout, i + n * (j + n * k)).at);
}

// D_a u at point p, for component c: the derivatives along the element's three directions.
TERCET_INLINE Vector derivatives(Team team, Layout layout, PlainBasis basis, TERCET_IN(Real) u,
                                 int c, int p) {
  const int n = basis.n, i = p % n, j = p / n % n, k = p / (n * n);
  Vector d = vector_of(splat(0), splat(0), splat(0));
  TERCET_IN_ORDER
  for (int m = 0; m < n; ++m) {
    d.x += basis.derivative[i * n + m] * node_value(team, layout, n, u, c, m, j, k);
    d.y += basis.derivative[j * n + m] * node_value(team, layout, n, u, c, i, m, k);
    d.z += basis.derivative[k * n + m] * node_value(team, layout, n, u, c, i, j, m);
  }
  return d;
}

// The sum over a of D_a^T f_a at point p, where f is [3].
TERCET_INLINE Pack weak_divergence(Team team, Layout layout, PlainBasis basis, TERCET_IN(Real) f,
                                   int p) {
  const int n = basis.n, i = p % n, j = p / n % n, k = p / (n * n);
  Pack sum = splat(0);
  TERCET_IN_ORDER
  for (int m = 0; m < n; ++m) {
    sum += basis.derivative[m * n + i] * node_value(team, layout, n, f, 0, m, j, k) +
           basis.derivative[m * n + j] * node_value(team, layout, n, f, 1, i, m, k) +
           basis.derivative[m * n + k] * node_value(team, layout, n, f, 2, i, j, m);
  }
  return sum;
}

// result = keep result + h1 D^T G D u + h2 B u. `u` and `result` are [h.components], and `fluxes`
// is [3] of work space.
TERCET_KERNEL plain_helmholtz(Team team, Layout layout, PlainBasis basis, HelmholtzTerms h,
                              Real keep, TERCET_IN(int) halt, TERCET_IN(Real) u,
                              TERCET_INOUT(Real) fluxes, TERCET_INOUT(Real) result) {
  if (is_halted(halt)) return;
  for (int c = 0; c < h.components; ++c) {
    TERCET_FOR_EACH(team, p, 0, layout.points) {
      const Site site = own_site(team, layout, p);
      const Vector d = derivatives(team, layout, basis, u, c, p);
      store_vector(layout, fluxes, site.at, helmholtz_flux(layout, h, site, d));
    }
    team_array_barrier(team);
    TERCET_FOR_EACH(team, p, 0, layout.points) {
      const Index at = own_site(team, layout, p).at, in_c = at + c * layout.stride;
      Pack sum = weak_divergence(team, layout, basis, fluxes, p);
      if (h.h2 != 0) sum += helmholtz_inertia(h, at, load_pack(u, in_c));
      if (keep != 0) sum += keep * load_pack(result, in_c);
      store_pack(result, in_c, sum);
    }
    team_array_barrier(team);
  }
}

// Each element's u . image, over all components. With image = H u, their sum is CG's u . H u.
TERCET_KERNEL plain_energies(Team team, Layout layout, int components, TERCET_IN(Real) u,
                             TERCET_IN(Real) image, TERCET_PARTIALS(double) energies) {
  Pack energy = splat(0);
  BDF_FOR_POINTS(team, layout, point) {
    for (Index at = point; at < components * layout.stride; at += layout.stride)
      energy += load_pack(u, at) * load_pack(image, at);
  }
  store_sums(team, layout, energy, energies, 0);
}

// result = wdiv(Q - grad p/rho). `fluxes` is [3] of work space.
TERCET_KERNEL plain_pressure_source(Team team, Layout layout, PlainBasis basis, PressureSource op,
                                    TERCET_INOUT(Real) fluxes) {
  TERCET_FOR_EACH(team, p, 0, layout.points) {
    const Site site = own_site(team, layout, p);
    const Vector d = derivatives(team, layout, basis, op.pressure, 0, p);
    store_vector(layout, fluxes, site.at, source_flux(layout, op, site, d));
  }
  team_array_barrier(team);
  TERCET_FOR_EACH(team, p, 0, layout.points) {
    store_pack(op.result, own_site(team, layout, p).at,
               weak_divergence(team, layout, basis, fluxes, p));
  }
}

// load -= B grad p
TERCET_KERNEL plain_subtract_gradient(Team team, Layout layout, PlainBasis basis, Gradient op) {
  TERCET_FOR_EACH(team, p, 0, layout.points) {
    const Vector d = derivatives(team, layout, basis, op.pressure, 0, p);
    subtract_gradient_at(layout, op, own_site(team, layout, p), d);
  }
}

// result = (factor B curl(field) + load_factor load)/Bbar
TERCET_KERNEL plain_curl(Team team, Layout layout, PlainBasis basis, Curl op) {
  TERCET_FOR_EACH(team, p, 0, layout.points) {
    Vector d[3];
    BDF_UNROLLED(c, 3) d[c] = derivatives(team, layout, basis, op.field, c, p);
    store_curl(layout, op, own_site(team, layout, p), d);
  }
}

// terms = -B u . grad q, without dealiasing.
TERCET_KERNEL plain_convect_at_nodes(Team team, Layout layout, PlainBasis basis, Convection flow) {
  store_rates(team, layout, basis.n, team_index(team), flow);
  for (int f = 0; f < flow.fields; ++f) {
    TERCET_FOR_EACH(team, p, 0, layout.points) {
      const Vector d =
          derivatives(team, layout, basis, f < 3 ? flow.velocity : flow.scalar, f % 3, p);
      store_convection(layout, flow, f, own_site(team, layout, p), d);
    }
  }
}

// Dealiasing integrates on m^3 Gauss points, whose weights are W_M.
typedef struct {
  int n;
  int m;
  TERCET_IN(Real) raise;             // [m][n] I, which interpolates from the nodes
  TERCET_IN(Real) raise_derivative;  // [m][n] I D
  TERCET_IN(Real) lower;             // [n][m] I^T W_M
  TERCET_PARTIALS(Real) grids;       // [teams][FINE_GRIDS][m^3] Packs of work space
} FineGrid;

// A team's grids: c_0 to c_2, I u, the sum of c_a I D_a q, the field that was raised last, and two
// for results that are part of the way.
enum {
  SPEED_GRID = 0,
  VELOCITY_GRID = 3,
  SUM_GRID = 4,
  RAISED_GRID = 5,
  FIRST_GRID = 6,
  SECOND_GRID = 7
};
enum { FINE_GRIDS = 8 };

TERCET_INLINE Index grid_place(Team team, FineGrid fine, int grid, int p) {
  return ((team_index(team) * FINE_GRIDS + grid) * fine.m * fine.m * fine.m + p) *
         TERCET_PACK_WIDTH;
}

TERCET_INLINE Pack grid_value(Team team, FineGrid fine, int grid, int p) {
  return load_pack(fine.grids, grid_place(team, fine, grid, p));
}

TERCET_INLINE void set_grid_value(Team team, FineGrid fine, int grid, int p, Pack value) {
  store_pack(fine.grids, grid_place(team, fine, grid, p), value);
}

// to(b, c, r) = the sum over a of M(r, a) from(a, b, c), where the first index is the fastest and
// (b, c) takes `lines` values. So three calls act along x, y and z, and restore the order.
TERCET_INLINE void contract(Team team, FineGrid fine, TERCET_IN(Real) matrix, int rows, int columns,
                            int lines, int from, int to) {
  team_array_barrier(team);
  TERCET_FOR_EACH(team, p, 0, rows * lines) {
    const int r = p / lines, line = p % lines;
    Pack sum = splat(0);
    TERCET_IN_ORDER
    for (int a = 0; a < columns; ++a)
      sum += matrix[r * columns + a] * grid_value(team, fine, from, line * columns + a);
    set_grid_value(team, fine, to, p, sum);
  }
  team_array_barrier(team);
}

enum { NO_DERIVATIVE = -1 };

// Grid `to` = I q, or I D_a q, for the n^3 values of q that begin at `start` and lie `step` Packs
// apart.
TERCET_INLINE void raise_field(Team team, FineGrid fine, TERCET_IN(Real) q, Index start, int step,
                               int a, int to) {
  const int n = fine.n, m = fine.m;
  TERCET_FOR_EACH(team, p, 0, n * n * n)
    set_grid_value(team, fine, to, p, BDF_GET(q, start, p * step));
  contract(team, fine, a == 0 ? fine.raise_derivative : fine.raise, m, n, n * n, to, FIRST_GRID);
  contract(team, fine, a == 1 ? fine.raise_derivative : fine.raise, m, n, n * m, FIRST_GRID,
           SECOND_GRID);
  contract(team, fine, a == 2 ? fine.raise_derivative : fine.raise, m, n, m * m, SECOND_GRID, to);
}

// Grid `sum` = itself + grid `factor` times RAISED_GRID. Term 0 starts the sum.
TERCET_INLINE void add_term(Team team, FineGrid fine, int term, int factor, int sum) {
  TERCET_FOR_EACH(team, p, 0, fine.m * fine.m * fine.m) {
    const Pack product = grid_value(team, fine, factor, p) * grid_value(team, fine, RAISED_GRID, p);
    set_grid_value(team, fine, sum, p,
                   term == 0 ? product : grid_value(team, fine, sum, p) + product);
  }
}

// The n^3 values of `terms` that begin at `start` = -I^T W_M SUM_GRID.
TERCET_INLINE void lower_sum(Team team, FineGrid fine, TERCET_OUT(Real) terms, Index start) {
  const int n = fine.n, m = fine.m;
  contract(team, fine, fine.lower, n, m, m * m, SUM_GRID, FIRST_GRID);
  contract(team, fine, fine.lower, n, m, m * n, FIRST_GRID, SECOND_GRID);
  contract(team, fine, fine.lower, n, m, n * n, SECOND_GRID, SUM_GRID);
  TERCET_FOR_EACH(team, p, 0, n * n * n) {
    BDF_PUT(terms, start, p, -grid_value(team, fine, SUM_GRID, p));
  }
}

// terms = -I^T W_M (the sum over a of c_a I D_a q), where c_a = (I C_a) . (I u). The teams take the
// groups in turn, so that few need work space.
TERCET_KERNEL plain_convect(Team team, Layout layout, FineGrid fine, Convection flow) {
  for (Index group = team_index(team); group < group_count(layout); group += team_count(team)) {
    const Index start = group_start(layout, group), stride = layout.stride;
    store_rates(team, layout, fine.n, group, flow);
    for (int d = 0; d < 3; ++d) {
      raise_field(team, fine, flow.velocity, start + d * stride, 1, NO_DERIVATIVE, VELOCITY_GRID);
      for (int a = 0; a < 3; ++a) {
        raise_field(team, fine, flow.cofactors,
                    metric_place(layout, site_of(layout, group, 0), 9, 3 * a + d),
                    layout.is_affine != 0 ? 0 : 1, NO_DERIVATIVE, RAISED_GRID);
        add_term(team, fine, d, VELOCITY_GRID, SPEED_GRID + a);
      }
    }
    for (int f = 0; f < flow.fields; ++f) {
      const Index component = start + f % 3 * stride;
      for (int a = 0; a < 3; ++a) {
        raise_field(team, fine, f < 3 ? flow.velocity : flow.scalar, component, 1, a, RAISED_GRID);
        add_term(team, fine, a, SPEED_GRID + a, SUM_GRID);
      }
      lower_sum(team, fine, f < 3 ? flow.velocity_terms : flow.scalar_terms, component);
    }
  }
}

TERCET_KERNELS_END
