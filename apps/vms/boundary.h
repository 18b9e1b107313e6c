// The named faces at one rank's nodes, and the terms that they add to the node pass.
#pragma once

#include "apps/vms/config.h"
#include "common/mesh/tet/tet_part.h"

namespace tercet::vms {

struct SurfaceNode {
  int node = 0;
  Point normal{};   // n_A: a third of the area vectors of the face's triangles at the node
  double area = 0;  // a_A: a third of their areas
};

struct Surface {
  double area = 0;  // of the whole face
  std::vector<SurfaceNode> nodes;
};

// A node has one Dirichlet term, or a term for each of its outlets. See kernels/vms/types.h.
struct BoundaryTerms {
  Adjacency faces;              // by node
  std::vector<double> vectors;  // a record for each item of `faces`
};

class Boundary {
 public:
  // Collective, and throws SharedError.
  Boundary(const std::vector<Face>& faces, const TetMesh& mesh, const TetPart& part,
           const Communicator& world);

  [[nodiscard]] const std::vector<Surface>& surfaces() const { return surfaces_; }  // by face

  // The terms at time 0, and the update of the velocities that depend on time.
  [[nodiscard]] const BoundaryTerms& terms() const { return terms_; }
  [[nodiscard]] bool velocities_vary() const { return !varying_.empty(); }
  void update_velocities(std::vector<double>& vectors, double time) const;

  // The largest speed that this rank's nodes are given up to `end`, from samples of each formula.
  [[nodiscard]] double largest_speed(double end) const;

 private:
  struct VaryingTerm {
    std::size_t term;
    Point position;
  };

  // Of each inlet, by face: nodes of the part, with their velocities.
  using Inflows = std::vector<std::vector<std::pair<int, Point>>>;

  void choose_terms(const TetPart& part, const Inflows& inflows);

  const std::vector<Face>& faces_;
  std::vector<Surface> surfaces_;
  BoundaryTerms terms_;
  std::vector<VaryingTerm> varying_;
};

}  // namespace tercet::vms
