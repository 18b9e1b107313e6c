// What a deck says. docs/vms.md describes each setting.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "apps/vms/waveform.h"
#include "common/base/files.h"
#include "common/deck/formula.h"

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
enum class FaceType { wall, inflow, velocity, outflow };
enum class Profile { developed, plug };
constexpr std::array<std::string_view, 4> type_names{"wall", "inflow", "velocity", "outflow"};
constexpr std::array<std::string_view, 2> profile_names{"developed", "plug"};

struct Face {
  std::string name;
  Origin origin;
  FaceType type = FaceType::wall;
  VectorFormula velocity;
  Profile profile = Profile::developed;
  Formula flow_rate;  // into the domain
  std::optional<Waveform> waveform;
  Formula pressure;
  bool absorbing = false;
  bool backflow = true;

  [[nodiscard]] double inflow_at(double time) const {
    return waveform ? (*waveform)(time) : flow_rate({}, time);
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

  bool operator==(const Fluid&) const = default;
};

constexpr Index most_steps = 1'000'000'000'000;

struct Timing {
  std::optional<double> end;
  std::optional<Index> steps;
  std::optional<double> dt;
  double cfl = 1;
  std::optional<double> ramp;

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
  EnsembleRequest ensemble;

  bool operator==(const Problem&) const = default;
};

struct ProbeLine {
  std::string name;
  Point from;
  Point to;
  Index points = 101;
};

struct Config {
  std::string name;
  Problem problem;
  std::filesystem::path mesh_file;  // if there is no box
  bool is_mesh_read_whole = false;  // by every rank. open_mesh() finds out
  std::string mesh_origin;
  bool has_shared_dt = false;  // an ensemble has set time.dt
  Index history_every = 10;
  std::vector<ProbeLine> probes;
  std::vector<std::string> warnings;
  std::vector<InputFile> input_files;
};

}  // namespace tercet::vms
