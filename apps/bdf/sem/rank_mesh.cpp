#include "apps/bdf/sem/rank_mesh.h"

#include <fmt/format.h>

#include "apps/bdf/sem/element_shape.h"

namespace tercet::bdf {
namespace {

HexMesh addressable_part(const MeshSource& source, const Communicator& world) {
  HexMesh part;
  world.together([&] {
    part = source.part(world.rank(), world.size());
    require_addressable(source.config(), part.own_count);
  });
  return part;
}

void require_unfolded(const MeshConfig& config, const Nodes& nodes, int element,
                      const ElementShape& shape) {
  for (int point = 0; point < nodes.points(); ++point) {
    const double jacobian = shape.at(point).jacobian;
    if (jacobian > 0 && std::isnormal(jacobian)) continue;
    throw InputError(fmt::format(
        "{} leaves the mesh folded or flat: the Jacobian is {:.3g} at {}, in {}{}",
        config.shape_origin.text, jacobian, to_text(nodes.position({element, point})),
        nodes.name_of(element),
        config.is_plain_box()
            ? ". Keep the deformation within 0.137, and the grading and the box's size moderate"
            : ""));
  }
}

// The two sides of a periodic face must stay one translation apart.
void require_congruent(const MeshConfig& config, const Nodes& nodes, int element,
                       std::size_t face) {
  const HexTopology& topology = nodes.topology();
  const int n = nodes.basis().size(), other = topology.neighbour(element, face).element;
  Bounds extent, periods;
  for (int k = 0; k < n * n; ++k) {
    const Triple point = face_point(face, k % n, k / n, n);
    const Point here = nodes.position({element, point_at(point, n)});
    extent.add(here);
    periods.add(nodes.position({other, point_at(topology.across(element, face, point, n - 1), n)}) -
                here);
  }
  if (periods.diagonal() <= 1e-3 * extent.diagonal()) return;
  throw InputError(
      fmt::format("{} gives two sides of a periodic face different shapes, in {} near {} and in {}",
                  config.shape_origin.text, nodes.name_of(element), to_text(extent.lower),
                  nodes.name_of(other)));
}

SurfacePoint surface_point(const Nodes& nodes, const ElementShape& shape, int element,
                           std::size_t face, Triple indices) {
  const int point = point_at(indices, nodes.basis().size());
  return {{element, point},
          static_cast<std::size_t>(nodes.topology().element(element).faces[face]),
          shape.face_area(face, point)};
}

}  // namespace

void require_addressable(const MeshConfig& config, Index elements) {
  constexpr Index most_points = 2'000'000'000;  // addresses have 32 bits
  constexpr Index least_per_element = 64;       // and so have those of the topology
  if (elements * std::max<Index>(config.element_points(), least_per_element) <= most_points) return;
  throw InputError(fmt::format("{} gives a rank more than {} points: use more ranks",
                               config.size_origin.text, most_points));
}

RankMesh::RankMesh(const MeshSource& its_source, const Communicator& world)
    : source(its_source),
      topology(addressable_part(source, world)),
      nodes(topology, source.config().degree) {
  const MeshConfig& config = source.config();
  const int n = nodes.basis().size();
  world.together([&] {
    for (int element = 0; element < nodes.elements(); ++element) {
      const ElementShape shape(nodes, element);
      require_unfolded(config, nodes, element, shape);
      for (std::size_t face = 0; face < 6; ++face) {
        if (topology.element(element).faces[face] != HexElement::inner_face) {
          for (int k = 0; k < n * n; ++k)
            surface.push_back(
                surface_point(nodes, shape, element, face, face_point(face, k % n, k / n, n)));
        } else if (!config.map.empty()) {
          require_congruent(config, nodes, element, face);
        }
      }
    }
  });
}

}  // namespace tercet::bdf
