// Fields as legacy VTK files, one per block and tile, which clover.visit lists for VisIt.
#pragma once

#include <filesystem>
#include <optional>

#include "apps/hydro/solver.h"
#include "common/base/files.h"

namespace tercet::hydro {

// Every rank makes both calls. They throw SharedError if a file cannot be written.
class VisitOutput {
 public:
  VisitOutput(std::filesystem::path folder, const Controls& controls, const Solver& solver,
              const Communicator& world);

  // The solver's current state.
  void write();

 private:
  [[nodiscard]] std::vector<Box> tiles_of(int rank) const;
  void write_tile(const std::filesystem::path& path, Box cells) const;

  std::filesystem::path folder_;
  const Solver& solver_;
  const Communicator& world_;
  int tiles_per_block_;
  std::optional<OutputFile> index_;  // on the root rank
};

}  // namespace tercet::hydro
