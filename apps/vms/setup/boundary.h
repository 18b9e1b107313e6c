// The named faces at one rank's nodes, and the terms that they add to the node pass.
#pragma once

#include <map>

#include "apps/vms/setup/inflow_profile.h"
#include "common/mesh/tet/tet_part.h"

namespace tercet::vms {

struct SurfaceNode {
  int node = 0;
  Point normal{};   // n_A: a third of the area vectors of the face's triangles at the node
  double area = 0;  // a_A: a third of their areas
};

// A wall's triangle, on an element of this rank.
struct WallTriangle {
  Index number = 0;  // in the whole face
  int apex = 0;      // the element's other node
  Point area{};
  double height = 0;  // of the apex above it
};

struct Surface {
  double area = 0;           // of the whole face
  Index triangle_count = 0;  // the same
  Point centre{};            // the same
  std::vector<SurfaceNode> nodes;
  std::vector<WallTriangle> triangles;
};

// A node has one Dirichlet term, or a term for each of its outlets and then for its slip faces. See
// kernels/vms/types.h.
struct BoundaryTerms {
  Adjacency faces;              // by node
  std::vector<double> vectors;  // a record for each item of `faces`
};

// Of a Womersley inlet.
struct InletShapes {
  std::size_t face = 0;
  Point direction{};
  std::vector<int> terms;
  std::vector<double> values;  // by shape, and then by term
};

class Boundary {
 public:
  // Collective, and throws SharedError.
  Boundary(const Problem& problem, const TetMesh& mesh, const TetPart& part,
           const Communicator& world);

  [[nodiscard]] const std::vector<Surface>& surfaces() const { return surfaces_; }  // by face

  [[nodiscard]] const std::vector<InletShapes>& womersley_inlets() const {
    return womersley_inlets_;
  }

  // Of a vector at a node, the part along which the node is free to move.
  [[nodiscard]] Point free_part(int node, Point vector) const;

  // The terms at time 0, and the update of the velocities that depend on time.
  [[nodiscard]] const BoundaryTerms& terms() const { return terms_; }
  [[nodiscard]] bool velocities_vary() const { return !varying_.empty(); }
  void update_velocities(std::vector<double>& vectors, double time) const;

  // The largest speed that this rank's nodes are given up to `end`, from some values of each
  // formula.
  [[nodiscard]] double largest_speed(double end) const;

 private:
  struct VaryingTerm {
    std::size_t term;
    Point position;
  };

  struct Inlet {
    std::map<int, std::size_t> patch_nodes;  // by node of the part
    InflowProfile profile;
  };

  [[nodiscard]] std::set<int> sliding_nodes(std::size_t inlet) const;
  void choose_terms(const TetPart& part, const std::map<std::size_t, Inlet>& inlets);
  void add_womersley_inlet(std::size_t face, const Inlet& inlet);

  const std::vector<Face>& faces_;
  std::vector<Surface> surfaces_;
  BoundaryTerms terms_;
  std::vector<VaryingTerm> varying_;
  std::vector<InletShapes> womersley_inlets_;
};

}  // namespace tercet::vms
