// Everything that a deck says, checked and with its defaults filled in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/deck/formula.h"
#include "common/mesh/hex/hex_box.h"

namespace tercet::bdf {

constexpr int highest_degree = 13;
constexpr int highest_order = 3;

// One formula for each component, or none if the field is not given.
using FieldFormula = std::vector<Formula>;

// A deck's own tolerance is absolute. A default is in the flow's own units; see Solver::unit_of().
struct Tolerance {
  double value = 0;
  bool is_given = false;

  // So a shipped deck that spells out the defaults poses the same problem as one that does not.
  bool operator==(const Tolerance& other) const { return value == other.value; }
};

// The equation density (dq/dt + u . grad q) = density diffusivity lap q, of the velocity or scalar.
struct Equation {
  double density = 1;
  double diffusivity = 0;
  FieldFormula initial;
  FieldFormula walls;  // none: they keep their initial values
  FieldFormula exact;
  Tolerance tolerance{1e-12};

  [[nodiscard]] const FieldFormula& on_walls() const { return walls.empty() ? initial : walls; }

  bool operator==(const Equation&) const = default;
};

struct Timing {
  int order = highest_order;
  int curl_order = highest_order;  // the most for the velocity in the pressure's curl-curl term
  bool exact_history = false;
  double begin = 0;
  std::optional<double> end;
  std::optional<Index> steps;
  std::optional<double> dt;  // none: the CFL number sets it
  double unevenness = 0;     // fixed steps are in turn 1 - this and 1 + this times dt
  double cfl = 0.5;
  double dt_max = 0.1;
  double cfl_limit = 10;

  bool operator==(const Timing&) const = default;
};

enum class Preconditioner { fdm, jacobi };

struct PressureSettings {
  Tolerance tolerance{1e-11};
  Preconditioner preconditioner = Preconditioner::fdm;
  int projection = 0;  // how many earlier corrections to keep

  bool operator==(const PressureSettings&) const = default;
};

struct Flow {
  HexBoxShape mesh;
  Equation velocity;
  std::optional<Equation> scalar;
  FieldFormula force;  // per unit mass
  FieldFormula exact_pressure;
  Timing time;
  PressureSettings pressure;
  int most_iterations = 2000;
  bool dealias = true;
  EnsembleRequest ensemble;

  bool operator==(const Flow&) const = default;
};

struct FlowConfig {
  Flow flow;
  std::string size_origin;   // the file and line that set the mesh's size
  std::string shape_origin;  // the same for what could fold it
  Index history_every = 10;
};

}  // namespace tercet::bdf
