// Which face sets the value at each point of the boundary, and what its formulas give there. All of
// this is on the host.
#pragma once

#include <map>

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/constraints.h"
#include "apps/bdf/sem/rank_mesh.h"

namespace tercet::bdf {

// One for each component. Their priorities name the face that sets a point: see face_at().
std::vector<FaceMask> velocity_masks(const RankMesh& mesh, std::span<const Face> faces);
std::vector<FaceMask> scalar_masks(const RankMesh& mesh, std::span<const Face> faces);
std::vector<FaceMask> pressure_masks(const RankMesh& mesh, std::span<const Face> faces);

std::size_t nearest_axis(Point direction);

// Null where the mask does not cover the point.
const Face* face_at(const FaceMask& mask, std::span<const Face> faces, ElementPoint at, int degree);

// Throws SharedError unless each symmetry face is normal to an axis. Collective.
void require_aligned_symmetry(const RankMesh& mesh, std::span<const Face> faces,
                              const Communicator& world);

// Sums of formulas at some components of some points. The faces must outlive it.
class FaceValues {
 public:
  using Slot = std::tuple<int, int, int>;  // element, point and component

  // At the points that the masks cover, from each face's `formulas`.
  static FaceValues given(const RankMesh& mesh, const Communicator& world,
                          std::span<const Face> faces, std::span<const FaceMask> masks,
                          FieldFormula Face::* formulas);

  // factor |nA| times the `formulas` of each face that has them.
  static FaceValues loads(const RankMesh& mesh, const Communicator& world,
                          std::span<const Face> faces, FieldFormula Face::* formulas,
                          double factor);

  // Each slot's place among the values.
  [[nodiscard]] const std::map<Slot, std::size_t>& slots() const { return slots_; }
  [[nodiscard]] bool varies_in_time() const { return varies_in_time_; }

  // Throws SharedError if a value is not finite. Collective.
  const std::vector<double>& at(double time);

  // The same for the least and the greatest value of any formula on any rank. With none, they are
  // infinite and the wrong way round.
  [[nodiscard]] std::pair<double, double> range_at(double time) {
    at(time);
    return {least_, greatest_};
  }
  [[nodiscard]] double largest_at(double time) {
    at(time);
    return std::max({0.0, greatest_, -least_});
  }

 private:
  struct Term {
    const Formula* formula;
    Point position;
    double factor;
    std::size_t place;
    double value = 0;  // of the formula
  };

  FaceValues(const Communicator& world, std::span<const Face> faces, FieldFormula Face::* formulas);
  void add(const Nodes& nodes, ElementPoint at, int component, const FieldFormula& formulas,
           double factor);

  const Communicator& world_;
  bool is_used_ = false, varies_in_time_ = false;  // on any rank
  std::map<Slot, std::size_t> slots_;
  std::vector<Term> terms_;
  std::optional<double> time_;
  std::vector<double> values_;
  double least_ = HUGE_VAL, greatest_ = -HUGE_VAL;
};

}  // namespace tercet::bdf
