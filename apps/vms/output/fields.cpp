#include "apps/vms/output/fields.h"

#include "apps/vms/output/wall_values.h"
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
      {"face", Centre::point, 1, face_numbers, names}};
  for (const WallValue& value : wall_values(solver.sample(member).config)) {
    const bool is_vector = value.kind == WallValue::Kind::shear;
    const std::size_t width = is_vector ? 3 : 1;
    const auto at_all_nodes = [&, value, member, is_vector, width] {
      const Values found = value.values(solver, member);
      Values values(width * domain.part.node_count());
      for (auto next = found.begin(); const SurfaceNode& at : solver.walls(member).nodes()) {
        std::copy_n(next, width, &values[width * static_cast<std::size_t>(at.node)]);
        next += is_vector ? 4 : 1;
      }
      return values;
    };
    sources.push_back({is_vector ? "wall_" + value.name : value.name, Centre::point,
                       static_cast<int>(width), at_all_nodes});
  }
  return sources;
}

}  // namespace tercet::vms
