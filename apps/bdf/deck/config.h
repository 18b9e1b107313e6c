// Everything that a deck says, checked and with its defaults filled in.
#pragma once

#include <algorithm>
#include <set>

#include "apps/bdf/deck/mesh_config.h"
#include "common/device/module.h"
#include "common/run/findings.h"

namespace tercet::bdf {

constexpr int highest_order = 3;

// A deck's own tolerance is absolute. A default is in the flow's own units; see Tolerances.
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
  FieldFormula walls;  // as the deck gives them, for face_of_all_sides()
  FieldFormula exact;
  Tolerance tolerance{1e-12};

  bool operator==(const Equation&) const = default;
};

enum class Start { graded, ramp, exact };

struct Timing {
  int order = highest_order;
  int curl_order = highest_order;  // the most for the velocity in the pressure's curl-curl term
  Start start = Start::graded;
  double begin = 0;
  std::optional<double> end;
  std::optional<Index> steps;
  std::optional<double> dt;  // none: StepControl chooses it
  double unevenness = 0;     // fixed steps are in turn 1 - this and 1 + this times dt
  std::optional<double> cfl, tolerance, dt_max;  // StepControl has their defaults
  double cfl_limit = 10;

  bool operator==(const Timing&) const = default;
};

enum class PressureMethod { fdm, jacobi, multigrid };
enum class Smoother { schwarz, jacobi, element_schwarz };  // the last joins no elements in stacks
enum class Cycle { down_and_up, up };                      // the ways on which it smooths

struct Smoothing {
  Smoother smoother = Smoother::schwarz;
  int degree = 2;  // of Chebyshev's polynomial
  Cycle cycle = Cycle::down_and_up;

  bool operator==(const Smoothing&) const = default;
};

struct PressureSettings {
  Tolerance tolerance{1e-11};
  PressureMethod method = PressureMethod::fdm;
  Smoothing smoothing;
  int projection = 0;  // how many earlier corrections to keep

  bool operator==(const PressureSettings&) const = default;
};

enum class FilterType { none, each_step, relaxation };

struct FilterSettings {
  FilterType type = FilterType::none;
  int modes = 2;
  double weight = 0;

  bool operator==(const FilterSettings&) const = default;
};

struct Probe {
  std::string name;
  Origin origin;
  Point at{};
  std::optional<Point> against;

  bool operator==(const Probe&) const = default;
};

struct Averaging {
  double from = 0;
  std::optional<std::size_t> profile_direction;  // across the planes of a box

  bool operator==(const Averaging&) const = default;
};

struct Flow {
  MeshConfig mesh;
  std::vector<Face> faces;  // the deck's tables, until match_faces() makes them the mesh's faces
  bool is_plane = false;    // nothing varies across the one layer of a 2D mesh
  Equation velocity;
  std::optional<Equation> scalar;
  FieldFormula force;             // per unit mass
  std::optional<Point> buoyancy;  // the same for a unit of the scalar
  std::optional<Point> mean_velocity;
  std::optional<Formula> perturbation;
  Index seed = 1;
  FilterSettings filter;
  FieldFormula exact_pressure;
  Timing time;
  PressureSettings pressure;
  int most_iterations = 2000;
  bool single_takes_tolerances = true;  // the deck's, and not its own defaults
  bool dealias = true;
  std::vector<Probe> probes;
  std::optional<Averaging> averaging;
  EnsembleRequest ensemble;

  [[nodiscard]] bool has_face(FaceType type) const {
    return std::ranges::count(faces, type, &Face::type) > 0;
  }

  // The names that the results give faces.
  [[nodiscard]] std::set<std::string> face_groups() const {
    std::set<std::string> names;
    for (const Face& face : faces) names.insert(face.groups.begin(), face.groups.end());
    return names;
  }

  bool operator==(const Flow&) const = default;
};

// The plain kernels serve any degree, and give the tuned ones' answers but for rounding.
enum class Kernels { tuned, plain };

// How a problem is computed.
struct Method {
  Kernels kernels = Kernels::tuned;
  Precision precision = Precision::in_double;
  bool stores_geometry = false;  // at every point, even on an affine mesh

  bool operator==(const Method&) const = default;
};

struct FlowConfig {
  Flow flow;
  Method method;
  Index history_every = 10;
  std::vector<Finding> findings;
};

}  // namespace tercet::bdf
