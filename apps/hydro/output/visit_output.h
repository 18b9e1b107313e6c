// Fields as legacy VTK files, one per block and tile, which clover.visit lists for VisIt.
#pragma once

#include <filesystem>
#include <optional>

#include "apps/hydro/solver/solver.h"
#include "common/base/files.h"

namespace tercet::hydro {

// Every rank makes both calls. They throw SharedError if a file cannot be written.
class VisitOutput {
 public:
  // Removes the files that a restart will write again.
  VisitOutput(std::filesystem::path folder, const Controls& controls, const Solver& solver,
              const Communicator& world);

  static constexpr const char* list_name = "clover.visit";
  static constexpr const char* file_pattern = "clover.[0-9]*.[0-9]*.[0-9]*.vtk";

  // The solver's current state.
  void write();

 private:
  // The cells of one file, and the two numbers in its name.
  struct Tile {
    Box cells;
    int part;
    int number;
    int writer;  // the rank
  };

  void cut_blocks(const Controls& controls);
  void cut_mesh(Box cells, int count);
  void write_round(std::span<const Tile> tiles) const;

  std::filesystem::path folder_;
  const Solver& solver_;
  const Communicator& world_;
  std::vector<Tile> tiles_;          // of all ranks, as the list has them
  std::optional<OutputFile> index_;  // on the root rank
};

}  // namespace tercet::hydro
