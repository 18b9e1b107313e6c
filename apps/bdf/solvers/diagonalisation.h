// The fast diagonalisation: the inverse of the Laplacian on the undeformed box, as six products
// with the eigenvectors of its sides. It works on a grid of distinct nodes with x fastest. A rank
// has whole planes of constant z for the products along x and y, and of constant y for those along
// z, so no sum crosses ranks.
#pragma once

#include <array>
#include <optional>

#include "apps/bdf/solvers/linear_system.h"
#include "common/halo/redistribution.h"

namespace tercet::bdf {

class Diagonalisation final : public Preconditioner {
 public:
  // The ranks must have the box's elements in runs. Collective.
  Diagonalisation(const Space& space, HexBox box);

  // Solves gs(A result) = residual on the undeformed box, up to a constant.
  void apply(Field& residual, Field& result, const Halt& halt) override;

 private:
  // Rows are padded as the grid's are.
  struct Side {
    int nodes = 0;
    int pitch = 0;
    Reals modes, transposed, eigenvalues;
  };

  [[nodiscard]] Side side_of(std::size_t direction) const;
  [[nodiscard]] Moves element_moves(bool to_grid) const;
  [[nodiscard]] Moves transpose_moves(bool to_y_planes) const;

  // Each replaces the grid by its product with a matrix along one direction.
  void transform_x(const Reals& transposed_matrix, const Halt& halt);
  void transform_y(const Reals& matrix, const Halt& halt);
  void transform_z(const Reals& matrix, const Halt& halt);
  void multiply(const Product& product, const Reals& a, const Reals& b, const Halt& halt);
  void transpose(std::optional<Redistribution>& plan);

  const Space& space_;
  HexBox box_;
  int rank_;
  Side x_, y_, z_;
  EvenSplit y_planes_, z_planes_;
  Reals grid_, spare_;
  Redistribution to_grid_, to_elements_;
  std::optional<Redistribution> to_y_planes_, to_z_planes_;  // one rank has both at once
};

}  // namespace tercet::bdf
