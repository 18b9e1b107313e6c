#include "apps/bdf/boundary/outflows.h"

#include "apps/bdf/boundary/wall_watch.h"
#include "common/device/launch.h"
#include "modules/bdf_boundaries.h"

namespace tercet::bdf {

Outflows::Outflows(const Flow& flow, Space& space, const RankMesh& mesh,
                   std::span<PassedVolume> passed)
    : flow_(flow),
      space_(space),
      given_(space, FaceValues::given(mesh, space.world(), flow.faces,
                                      pressure_masks(mesh, flow.faces), &Face::pressure)) {
  for (std::size_t k = 0; k < flow.faces.size(); ++k) {
    const Face& face = flow.faces[k];
    if (face.type != FaceType::outflow || (face.backflow == false && !flow.scalar)) continue;
    openings_.push_back({face, passed[k], {space, mesh, [k](std::size_t of) { return of == k; }}});
  }
  if (!openings_.empty()) find_backflow_points(mesh);
}

void Outflows::find_backflow_points(const RankMesh& mesh) {
  const Nodes& nodes = mesh.nodes;
  const std::span faces = flow_.faces;
  std::array<std::vector<double>, 3> areas;  // gs(nA)
  Field field = space_.zeros();
  for (std::size_t c = 0; c < 3; ++c) {
    areas[c].resize(nodes.place({nodes.elements(), 0}));
    for (const SurfacePoint& at : mesh.surface) {
      if (faces[at.face].type == FaceType::outflow) areas[c][nodes.place(at.place)] += at.area[c];
    }
    space_.upload(areas[c], field);
    space_.sum_copies(field);
    areas[c] = space_.download(field);
  }
  const FaceMask outflows = pressure_masks(mesh, faces).front();
  const std::vector<FaceMask> walls = velocity_masks(mesh, faces);
  for (Opening& opening : openings_) {
    std::vector<int> addresses, given_components;
    std::vector<double> normals;
    nodes.for_each_point([&](ElementPoint at) {
      if (face_at(outflows, faces, at, nodes.degree()) != &opening.face) return;
      addresses.push_back(space_.address(at));
      int& bits = given_components.emplace_back();
      for (std::size_t c = 0; c < 3; ++c) bits |= walls[c].covers(at, nodes.degree()) ? 1 << c : 0;
      const std::size_t place = nodes.place(at);
      const Point area{areas[0][place], areas[1][place], areas[2][place]};
      std::ranges::copy(1 / norm(area) * area, std::back_inserter(normals));
    });
    opening.addresses = {space_.device(), addresses};
    opening.given_components = {space_.device(), given_components};
    opening.normals = {space_.device(), normals};
  }
}

// Where the fluid is meant to enter, the control would lower the given pressure by rho u^2/2. That
// may be any outflow of a flow that only changing pressures or forces drive.
bool Outflows::controls_backflow(const Opening& opening) const {
  const Face& face = opening.face;
  if (face.backflow || face.backflow_speed) return face.backflow != false;
  const bool may_reverse = !flow_.has_face(FaceType::velocity) &&
                           (given_.values.varies_in_time() || varies_in_time(flow_.force));
  return !may_reverse && opening.passed.gross > 0 && !opening.is_inlet();
}

double Outflows::range_at(double time) {
  const auto [least, greatest] = given_.values.range_at(time);
  return greatest < least ? 0 : greatest - least + 1e-12 * std::abs(greatest);
}

void Outflows::steady_entering_flow(const Geometry& geometry, const Field& velocity,
                                    Field& terms) const {
  for (const Opening& opening : openings_) {
    const Face& face = opening.face;
    if (face.backflow != false && !face.backflow_speed && face.normal_gradient.empty())
      opening.flux.cancel_entering(geometry, velocity, terms);
  }
}

void Outflows::impose(double time, const Field& velocity, const Field& last_velocity,
                      Field& pressure) {
  given_.write_into(pressure, time);
  for (const Opening& opening : openings_) {
    if (!controls_backflow(opening)) continue;
    const Index count = opening.addresses.size();
    const BackflowOf<AnyReal> op{.density = flow_.velocity.density,
                                 .speed = opening.face.backflow_speed.value_or(0),
                                 .addresses = opening.addresses,
                                 .given = opening.given_components,
                                 .normals = opening.normals,
                                 .velocity = velocity,
                                 .last_velocity = last_velocity,
                                 .pressure = pressure};
    launch<subtract_backflow>(space_.device(), teams_sharing(space_.device(), count),
                              space_.layout(), count, op);
  }
}

void Outflows::add_passed(double dt, const Field& velocity, double mesh_volume, Console& console) {
  for (Opening& opening : openings_) {
    const std::vector<double> flows = opening.flux.totals(velocity);
    opening.passed.net += dt * flows[0];
    opening.passed.gross += dt * flows[1];
    if (flow_.scalar && !opening.face.gives_scalar() && opening.is_inlet() &&
        -opening.passed.net > 0.01 * mesh_volume)
      console.note(inlet_without_scalar(opening.face));
  }
}

}  // namespace tercet::bdf
