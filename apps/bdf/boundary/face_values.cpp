#include "apps/bdf/boundary/face_values.h"

#include <fmt/format.h>

#include "common/base/text.h"

namespace tercet::bdf {
namespace {

std::size_t normal_axis(const Nodes& nodes, int element, std::size_t face) {
  const int n = nodes.basis().size();
  const auto corner = [&](int a, int b) {
    return nodes.position({element, point_at(face_point(face, a * (n - 1), b * (n - 1), n), n)});
  };
  return nearest_axis(cross(corner(1, 1) - corner(0, 0), corner(0, 1) - corner(1, 0)));
}

// The earlier type wins, and then the earlier name. `sets` takes a Face, an element and its side.
template <class Sets>
FaceMask mask_where(const RankMesh& mesh, std::span<const Face> faces, const Sets& sets) {
  return {mesh.topology, [&](int element, std::size_t side) {
            const int name = mesh.topology.element(element).faces[side];
            const Face& face = faces[static_cast<std::size_t>(name)];
            if (!sets(face, element, side)) return FaceMask::none;
            return static_cast<int>(face.type) * static_cast<int>(faces.size()) + name;
          }};
}

}  // namespace

std::size_t nearest_axis(Point direction) {
  const auto size = [](double value) { return std::abs(value); };
  return static_cast<std::size_t>(std::ranges::max_element(direction, {}, size) -
                                  direction.begin());
}

std::vector<FaceMask> velocity_masks(const RankMesh& mesh, std::span<const Face> faces) {
  std::vector<FaceMask> masks;
  masks.reserve(3);
  for (std::size_t c = 0; c < 3; ++c) {
    masks.push_back(mask_where(mesh, faces, [&](const Face& face, int element, std::size_t side) {
      if (face.type == FaceType::symmetry) return normal_axis(mesh.nodes, element, side) == c;
      return face.type != FaceType::outflow;
    }));
  }
  return masks;
}

std::vector<FaceMask> scalar_masks(const RankMesh& mesh, std::span<const Face> faces) {
  return {mask_where(mesh, faces,
                     [](const Face& face, int, std::size_t) { return !face.scalar.empty(); })};
}

std::vector<FaceMask> pressure_masks(const RankMesh& mesh, std::span<const Face> faces) {
  return {mask_where(mesh, faces, [](const Face& face, int, std::size_t) {
    return face.type == FaceType::outflow;
  })};
}

const Face* face_at(const FaceMask& mask, std::span<const Face> faces, ElementPoint at,
                    int degree) {
  const int priority = mask.priority(at, degree);
  return priority == FaceMask::none ? nullptr
                                    : &faces[static_cast<std::size_t>(priority) % faces.size()];
}

void require_aligned_symmetry(const RankMesh& mesh, std::span<const Face> faces,
                              const Communicator& world) {
  constexpr double largest_tilt = 1e-3;  // some files hold their points in single precision
  world.together([&] {
    for (const SurfacePoint& at : mesh.surface) {
      const Face& face = faces[at.face];
      if (face.type != FaceType::symmetry) continue;
      Point across = at.area;
      across[nearest_axis(across)] = 0;
      if (norm(across) <= largest_tilt * norm(at.area)) continue;
      throw InputError(fmt::format(
          "{}: the symmetry face {} must be normal to x, y or z, but has the normal {} at {}, in "
          "{}",
          face.origin.text, quote(face.name), to_text(1 / norm(at.area) * at.area),
          to_text(mesh.nodes.position(at.place)), mesh.nodes.name_of(at.place.element)));
    }
  });
}

FaceValues::FaceValues(const Communicator& world, std::span<const Face> faces,
                       FieldFormula Face::* formulas)
    : world_(world) {
  for (const Face& face : faces) {
    is_used_ |= !(face.*formulas).empty();
    varies_in_time_ |= bdf::varies_in_time(face.*formulas);
  }
}

void FaceValues::add(const Nodes& nodes, ElementPoint at, int component,
                     const FieldFormula& formulas, double factor) {
  const std::size_t place =
      slots_.try_emplace({at.element, at.point, component}, slots_.size()).first->second;
  terms_.push_back(
      {&formulas[static_cast<std::size_t>(component)], nodes.node_position(at), factor, place});
}

FaceValues FaceValues::given(const RankMesh& mesh, const Communicator& world,
                             std::span<const Face> faces, std::span<const FaceMask> masks,
                             FieldFormula Face::* formulas) {
  FaceValues values(world, faces, formulas);
  if (!values.is_used_) return values;
  mesh.nodes.for_each_point([&](ElementPoint at) {
    for (int component = 0; const FaceMask& mask : masks) {
      if (const Face* face = face_at(mask, faces, at, mesh.nodes.degree()))
        values.add(mesh.nodes, at, component, face->*formulas, 1);
      ++component;
    }
  });
  return values;
}

FaceValues FaceValues::loads(const RankMesh& mesh, const Communicator& world,
                             std::span<const Face> faces, FieldFormula Face::* formulas,
                             double factor) {
  FaceValues values(world, faces, formulas);
  for (const SurfacePoint& at : mesh.surface) {
    const FieldFormula& own = faces[at.face].*formulas;
    for (int c = 0; c < std::ssize(own); ++c)
      values.add(mesh.nodes, at.place, c, own, factor * norm(at.area));
  }
  return values;
}

const std::vector<double>& FaceValues::at(double time) {
  if (!is_used_ || (time_ && (time_ == time || !varies_in_time_))) return values_;
  values_.assign(slots_.size(), -0.0);  // adding to it changes no bit
  double least = HUGE_VAL, greatest = -HUGE_VAL;
  world_.together([&] {
    for (Term& term : terms_) {
      if (!time_ || term.formula->varies_in_time())
        term.value = (*term.formula)(term.position, time);
      values_[term.place] += term.factor * term.value;
      least = std::min(least, term.value);
      greatest = std::max(greatest, term.value);
    }
  });
  least_ = world_.min(least);
  greatest_ = world_.max(greatest);
  time_ = time;
  return values_;
}

}  // namespace tercet::bdf
