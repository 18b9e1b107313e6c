// What a deck says. docs/vms.md describes each setting.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "apps/vms/deck/waveform.h"
#include "common/base/files.h"
#include "common/deck/formula.h"
#include "common/device/module.h"
#include "common/run/findings.h"

namespace tercet::vms {

struct BoxConfig {
  std::array<Index, 3> cells{16, 16, 16};
  Point lower{0, 0, 0};
  Point upper{1, 1, 1};
  std::optional<VectorFormula> map;
  std::array<std::string, 6> sides{"wall", "wall", "wall", "wall", "inlet", "outlet"};

  bool operator==(const BoxConfig&) const = default;
};

// Where faces meet, the earlier type wins.
enum class FaceType { wall, inflow, velocity, slip, outflow, resistance, rcr, interior };
enum class Profile { developed, plug, womersley };
constexpr std::array<std::string_view, 8> type_names{
    "wall", "inflow", "velocity", "symmetry", "outflow", "resistance", "rcr", "interior"};
constexpr std::array<std::string_view, 3> profile_names{"developed", "plug", "womersley"};

// p = Pc + Rp q, and C dPc/dt = q - (Pc - Pd)/Rd. A resistance has only Rp.
struct Windkessel {
  double proximal = 0;
  double capacitance = 0;
  double distal = 0;
  std::optional<double> initial_pressure;  // Pc

  bool operator==(const Windkessel&) const = default;
};

struct Face {
  std::string name;
  Origin origin;
  FaceType type = FaceType::wall;
  VectorFormula velocity;
  Profile profile = Profile::developed;
  Formula flow_rate;  // into the domain
  std::optional<Waveform> waveform;
  Formula pressure;  // of an outflow, or Pd
  Windkessel windkessel;
  bool backflow = true;

  [[nodiscard]] bool has_given_velocity() const { return type < FaceType::slip; }
  [[nodiscard]] bool is_outlet() const { return type == FaceType::outflow || is_lumped(); }
  [[nodiscard]] bool is_lumped() const {
    return type == FaceType::resistance || type == FaceType::rcr;
  }

  [[nodiscard]] double inflow_at(double time) const {
    return waveform ? (*waveform)(time) : flow_rate({}, time);
  }

  [[nodiscard]] bool varies_in_time() const {
    return (waveform && !waveform->is_constant()) || velocity.varies_in_time() ||
           flow_rate.varies_in_time() || pressure.varies_in_time();
  }

  bool operator==(const Face&) const = default;
};

struct Fluid {
  double density = 1;
  double viscosity = 0.01;  // kinematic
  std::optional<double> sound_speed;
  std::optional<double> reference_speed;
  std::optional<double> reference_length;
  std::optional<double> angular_frequency;
  std::optional<VectorFormula> force;  // per unit mass

  // The components of the force that are uniform in space. They add gravity . x to the pressure,
  // and the steps leave both out.
  [[nodiscard]] Point gravity(double time) const {
    Point uniform{};
    for (std::size_t d = 0; force && d < 3; ++d)
      uniform[d] = force->components[d].varies_in_space() ? 0 : force->components[d]({}, time);
    return uniform;
  }

  // The others.
  [[nodiscard]] std::optional<VectorFormula> local_force() const {
    std::optional<VectorFormula> local;
    for (std::size_t d = 0; force && d < 3; ++d) {
      if (force->components[d].varies_in_space())
        (local ? *local : local.emplace()).components[d] = force->components[d];
    }
    return local;
  }

  bool operator==(const Fluid&) const = default;
};

constexpr Index most_steps = 1'000'000'000'000;

struct Timing {
  std::optional<double> end;
  std::optional<Index> steps;
  std::optional<double> dt;
  double cfl = 1;
  std::optional<double> ramp;
  std::optional<double> period;
  std::optional<Index> cycles;
  double cycle_tolerance = 0;

  [[nodiscard]] bool is_cut_at(Index step) const { return steps && step >= *steps; }
  [[nodiscard]] bool is_until_steady() const { return !end && !steps && !cycles; }
  [[nodiscard]] bool ends_when_settled() const { return cycle_tolerance > 0 || is_until_steady(); }
  bool operator==(const Timing&) const = default;
};

struct Fields {
  std::optional<VectorFormula> velocity;
  std::optional<Formula> pressure;  // not divided by the density

  bool operator==(const Fields&) const = default;
};

// Everything that the results depend on, beside the contents of a mesh file.
struct Problem {
  std::optional<BoxConfig> box;
  Fluid fluid;
  Timing time;
  Fields initial;
  Fields exact;
  std::vector<Face> faces;  // by name
  double period = 0;        // 0 if the deck gives none
  EnsembleRequest ensemble;

  [[nodiscard]] bool has_outlet() const { return std::ranges::any_of(faces, &Face::is_outlet); }

  [[nodiscard]] bool varies_in_time() const {
    return (fluid.force && fluid.force->varies_in_time()) ||
           std::ranges::any_of(faces, &Face::varies_in_time);
  }

  // When the run ends, if the deck says so.
  [[nodiscard]] std::optional<double> end_time() const {
    if (!time.cycles) return time.end;
    return std::min(time.end.value_or(INFINITY), static_cast<double>(*time.cycles) * period);
  }

  bool operator==(const Problem&) const = default;
};

struct ProbeLine {
  std::string name;
  Point from;
  Point to;
  Index points = 101;
};

enum class Schedule { plain, tuned };
constexpr std::array<std::string_view, 2> kernel_names{"plain", "tuned"};

struct Config {
  std::string name;
  Schedule schedule = Schedule::tuned;
  Precision precision = Precision::in_double;
  Problem problem;
  std::filesystem::path mesh_file;  // if there is no box
  bool is_mesh_read_whole = false;  // by every rank. open_mesh() finds out
  std::string mesh_origin;
  bool has_shared_dt = false;          // an ensemble has set time.dt
  std::set<std::size_t> coarse_walls;  // the faces whose mesh is too coarse for a pulse's shear
  std::vector<Face> interior_faces;
  std::optional<Index> history_every;
  double frame_interval = 0;  // of time between fields, if the deck asks for them
  std::vector<ProbeLine> probes;
  std::vector<Finding> findings;
  std::vector<InputFile> input_files;
};

}  // namespace tercet::vms
