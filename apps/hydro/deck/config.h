// Everything that a hydro deck can say. docs/hydro.md lists the keywords.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/deck/sampling.h"

namespace tercet::hydro {

enum class Geometry { rectangle, circle, point };

struct StateConfig {
  double density = 0;
  double energy = 0;
  double xvel = 0;
  double yvel = 0;
  std::optional<Geometry> geometry;
  std::optional<double> xmin, xmax, ymin, ymax, radius;

  bool operator==(const StateConfig&) const = default;
};

// The settings that decide the answer.
struct Problem {
  std::map<int, StateConfig> states;
  int x_cells = 10;
  int y_cells = 10;
  double xmin = 0;
  double xmax = 100;
  double ymin = 0;
  double ymax = 100;
  double initial_timestep = 0.1;
  std::optional<double> max_timestep;
  double timestep_rise = 1.5;
  double end_time = 10;
  int end_step = 640000;
  double noise = 0;         // the most by which a cell's density and energy differ, as a fraction
  int noise_cells = 0;      // it is mirrored after so many, unless this is 0
  bool open_walls = false;  // gas may start with a velocity through a wall, and then keeps it
  EnsembleRequest ensemble;

  [[nodiscard]] double dx() const { return (xmax - xmin) / x_cells; }
  [[nodiscard]] double dy() const { return (ymax - ymin) / y_cells; }

  bool operator==(const Problem&) const = default;
};

enum class Kernels { fused, staged };

// The settings that do not.
struct Controls {
  Kernels kernels = Kernels::fused;
  int summary_frequency = 10;
  int visit_frequency = 0;
  int checkpoint_frequency = 0;
  int cuda_device = -1, opencl_device = -1;  // none if negative
  int test_problem = 0;
  int tiles_per_chunk = 1;
  int tiles_per_problem = 0;  // replaces tiles_per_chunk unless it is 0
  bool profiler_on = false;

  bool operator==(const Controls&) const = default;
};

struct Config {
  Problem problem;
  Controls controls;

  // Where each setting was given ("deck.in:7"), by keyword, "state 2" or "state 2 xmin".
  std::map<std::string, std::string> origins;
  std::string deck_name;

  // The origin of the first of two settings that was given at all, or else the deck's name.
  [[nodiscard]] std::string origin(const std::string& key, const std::string& other = "") const {
    const auto found = origins.find(origins.contains(key) ? key : other);
    return found != origins.end() ? found->second : deck_name;
  }
};

}  // namespace tercet::hydro
