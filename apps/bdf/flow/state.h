// All that a run needs in order to go on, to the bit. Everything else follows from the deck.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "apps/bdf/boundary/outflows.h"
#include "apps/bdf/flow/history.h"
#include "apps/bdf/solvers/corrections.h"

namespace tercet::bdf {

struct Clock {
  Index step = 0;
  double time = 0;
  double time_residue = 0;                // what rounding left out of `time`
  std::array<double, 2> earlier_steps{};  // the last dt and the one before; 0 if there was none

  void advance(double dt) {
    const double sum = time + dt;
    const double added = sum - time;
    const double lost = time_residue + ((time - (sum - added)) + (dt - added));
    time = sum + lost;
    time_residue = lost - (time - sum);
    earlier_steps = {dt, earlier_steps[0]};
  }
};

// Earlier pressure corrections x_j, and their images K x_j, in the slots of a ring.
struct ProjectionSet {
  int count = 0;   // the components in use
  int newest = 0;  // its slot
  Field solutions, images;
};

// What the last step took.
struct StepRecord {
  double dt = NAN;
  double cfl = NAN;
  double pressure_iterations = 0;
  double velocity_iterations = 0;
  double scalar_iterations = 0;

  [[nodiscard]] std::array<double, 5> numbers() const {
    return {dt, cfl, pressure_iterations, velocity_iterations, scalar_iterations};
  }
};

// Of the velocity, and of the scalar less State::scalar_centre.
using FieldSizes = std::array<double, 2>;

struct State {
  Clock clock;
  double next_dt = 0;        // as the last step's error suggests; 0 if none has
  double scalar_centre = 0;  // its first mean
  FieldSizes sizes{};        // the largest values so far
  FieldSizes given_sizes{};  // the first root-mean-square speed, and the largest given scalar
  std::vector<PassedVolume> passed;  // by face
  StepRecord last_step;
  double driving_force = 0;  // of the last step, for a given mean velocity
  // The pressure's iterations, and the steps that they were counted over.
  std::array<double, 2> iteration_tally{};
  History velocity;
  History scalar;  // without a scalar it has no components
  Field pressure;  // with an arbitrary mean, unless there is an outflow
  ProjectionSet projection;
  Corrections velocity_corrections, scalar_corrections;

  std::vector<History*> histories() {
    if (scalar.components > 0) return {&velocity, &scalar};
    return {&velocity};
  }

  // The numbers that choose and watch the steps, for a checkpoint.
  std::vector<double*> controls() {
    std::vector<double*> all{&next_dt, &scalar_centre};
    for (FieldSizes* pair : {&sizes, &given_sizes})
      all.insert(all.end(), {&pair->front(), &pair->back()});
    for (PassedVolume& volume : passed) all.insert(all.end(), {&volume.net, &volume.gross});
    return all;
  }

  struct NamedField {
    std::string name;
    Field& field;
    int components;
  };

  // Every field that has components, for Space::download() and upload().
  std::vector<NamedField> fields() {
    std::vector<NamedField> all;
    const auto add = [&](const std::string& name, Field& field, int components) {
      if (components > 0) all.push_back({name, field, components});
    };
    const auto add_history = [&](const std::string& name, History& history) {
      add(name, history.q, history.components);
      add(name + "_lag1", history.q1, history.components);
      add(name + "_lag2", history.q2, history.components);
      add(name + "_terms1", history.terms1, history.components);
      add(name + "_terms2", history.terms2, history.components);
    };
    add_history("velocity", velocity);
    add("pressure", pressure, 1);
    add_history("scalar", scalar);
    add("projection_solutions", projection.solutions, projection.count);
    add("projection_images", projection.images, projection.count);
    return all;
  }
};

}  // namespace tercet::bdf
