// Every field as text with all its digits, for debugging: a file for each rank and step.
#pragma once

#include <filesystem>

#include "apps/hydro/solver/solver.h"

namespace tercet::hydro {

// Every rank makes both calls. They throw SharedError if a file cannot be written.
class Dump {
 public:
  // Removes an earlier run's files, from the solver's step on.
  Dump(std::filesystem::path folder, const Solver& solver, const Communicator& world);

  static constexpr const char* file_pattern = "[0-9]*_[0-9]*_state.txt";

  // The solver's current state.
  void write() const;

 private:
  std::filesystem::path folder_;
  const Solver& solver_;
  const Communicator& world_;
};

}  // namespace tercet::hydro
