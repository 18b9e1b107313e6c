#include "apps/vms/output/fields.h"

#include "apps/vms/setup/records.h"
#include "apps/vms/solver/checkpoint.h"

namespace tercet::vms {

// Only a node's owner has its wall shear.
FieldMesh field_mesh_of(const TetPart& part) {
  std::vector<Index> owned = part.mesh_nodes;
  for (std::size_t node = 0; node < owned.size(); ++node) {
    if (!part.owned[node]) owned[node] = -1;
  }
  FieldMesh mesh = mesh_with_copies(part);
  mesh.points = ArrayLayout::scattered(part.mesh_node_count, owned);
  return mesh;
}

std::vector<FieldSource> field_sources(const Solver& solver, int member, Diagnostics& diagnostics) {
  using Values = std::vector<double>;
  const Domain& domain = *solver.sample(member).domain;
  const std::vector<Face>& faces = solver.sample(member).config.problem.faces;
  const Walls& walls = solver.walls(member);
  const auto wall_shear = [&] {
    Values values(3 * domain.part.node_count());
    const WallShear shear = walls.now();
    for (std::size_t k = 0; const SurfaceNode& at : walls.nodes())
      set_point(values, 3 * static_cast<std::size_t>(at.node), shear.vector(k++));
    return values;
  };
  const auto face_numbers = [&] {
    Values values(domain.part.node_count());
    for (std::size_t face = 0; face < faces.size(); ++face) {
      for (const SurfaceNode& at : domain.boundary.surfaces()[face].nodes) {
        double& number = values[static_cast<std::size_t>(at.node)];
        if (number == 0 || faces[face].type < faces[static_cast<std::size_t>(number) - 1].type)
          number = static_cast<double>(face + 1);
      }
    }
    return values;
  };
  std::vector<std::string> names(faces.size());
  std::ranges::transform(faces, names.begin(), &Face::name);
  std::vector<FieldSource> sources{
      {"velocity", Centre::point, 3,
       [&] { return Columns{STATE_SIZE, 0, 3}.of(diagnostics.fields()); }},
      {"pressure", Centre::point, 1,
       [&] { return Columns{STATE_SIZE, 3, 1}.of(diagnostics.fields()); }},
      {"wall_shear", Centre::point, 3, wall_shear},
      {"face", Centre::point, 1, face_numbers, names}};
  const Cycles* cycles = solver.cycles(member);
  if (cycles == nullptr) return sources;
  for (const WallIndex& index : wall_indices) {
    sources.push_back({index.name, Centre::point, 1, [&, cycles] {
                         Values values(domain.part.node_count());
                         const WallShear shear = cycles->latest().shear;
                         for (std::size_t k = 0; const SurfaceNode& at : walls.nodes())
                           values[static_cast<std::size_t>(at.node)] = (shear.*index.at)(k++);
                         return values;
                       }});
  }
  return sources;
}

}  // namespace tercet::vms
