// The velocity or the scalar, with what its equation needs.
#pragma once

#include "apps/bdf/boundary/boundary_terms.h"
#include "apps/bdf/flow/discretisation.h"
#include "apps/bdf/flow/history.h"
#include "apps/bdf/solvers/mixed_cg.h"

namespace tercet::bdf {

struct Transport {
  // What the faces say of one equation.
  struct Conditions {
    std::vector<FaceMask> masks;
    FieldFormula Face::* values;
    FieldFormula Face::* fluxes;
    double flux_factor;  // turns a value of `fluxes` into a load per area
  };

  // All but the conditions must outlive it. Collective, as is assemble_load().
  Transport(const Equation& its_equation, History& its_history, Corrections& its_corrections,
            Discretisation& shared, std::span<const Face> faces, const Conditions& conditions)
      : equation(its_equation),
        history(its_history),
        corrections(its_corrections),
        space(shared.operators.space()),
        load(space.zeros(history.components)),
        walls(space, FaceValues::given(shared.mesh, space.world(), faces, conditions.masks,
                                       conditions.values)),
        fluxes(space, FaceValues::loads(shared.mesh, space.world(), faces, conditions.fluxes,
                                        conditions.flux_factor)),
        flux_factor(conditions.flux_factor),
        constraints(space, shared.operators.geometry(), conditions.masks,
                    Constraints::Norm::per_mass),
        system(shared.operators, constraints),
        jacobi(system),
        iteration(system, jacobi),
        solver(system, iteration, shared.singles(), shared.bound(), conditions.masks) {}
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  void assemble_load() {
    space.sum_copies(load, history.components);
    constraints.clear(load);
  }

  const Equation& equation;
  History& history;
  Corrections& corrections;
  Space& space;
  Field load;  // the right-hand side, and then the residual
  PlacedValues walls, fluxes;
  double flux_factor;
  Constraints constraints;
  HelmholtzOperator system;
  Jacobi jacobi;
  ConjugateGradients iteration;  // in the fields' own precision
  MixedCg solver;
};

}  // namespace tercet::bdf
