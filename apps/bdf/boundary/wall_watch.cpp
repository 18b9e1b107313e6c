#include "apps/bdf/boundary/wall_watch.h"

#include <fmt/format.h>

namespace tercet::bdf {
namespace {

bool lacks_scalar(const Flow& flow, const Face& face) {
  return flow.scalar && face.type == FaceType::velocity && !face.gives_scalar();
}

}  // namespace

WallWatch::WallWatch(const Flow& flow, const RankMesh& mesh, const Communicator& world,
                     FaceValues& velocities)
    : flow_(flow),
      world_(world),
      velocities_(velocities),
      is_done_(!flow.has_face(FaceType::velocity) ||
               (flow.has_face(FaceType::outflow) &&
                std::ranges::none_of(flow.faces,
                                     [&](const Face& face) { return lacks_scalar(flow, face); }))) {
  for (const SurfacePoint& at : mesh.surface) {
    if (flow.faces[at.face].type != FaceType::velocity) continue;
    points_.emplace_back(&at, velocities.slots().at({at.place.element, at.place.point, 0}));
  }
}

void WallWatch::add_flows(double time, Console& console) {
  const std::vector<double>& values = velocities_.at(time);
  std::vector<WallFlux> fluxes(flow_.faces.size());
  for (const auto& [at, u] : points_)
    fluxes[at->face].add(at->area, {values[u], values[u + 1], values[u + 2]});
  sum_over_ranks(fluxes, world_);
  WallFlux all;
  for (std::size_t k = 0; const WallFlux& flux : fluxes) {
    all = {all.in + flux.in, all.out + flux.out, all.scale + flux.scale};
    if (const Face& face = flow_.faces[k++]; lacks_scalar(flow_, face) && flux.lets_in())
      console.note(inlet_without_scalar(face));
  }
  if (!flow_.has_face(FaceType::outflow)) balance_.add(all, time);
}

void WallWatch::check(std::span<const double> times, Console& console) {
  if (is_done_) return;
  for (const double time : times) add_flows(time, console);
  is_done_ = balance_.is_upset() || !velocities_.varies_in_time();
  if (!balance_.is_upset()) return;
  console.note(wrong("net-inflow", "the walls " + balance_.describe() +
                                       ", and the flow has no way out: balance the given "
                                       "velocities, or make one face an outflow"));
}

void foresee_inflow(const Flow& flow, const RankMesh& mesh, const Communicator& world,
                    Console& console) {
  if (!flow.has_face(FaceType::velocity)) return;
  FaceValues velocities =
      FaceValues::given(mesh, world, flow.faces, velocity_masks(mesh, flow.faces), &Face::velocity);
  const Timing& time = flow.time;
  double duration = time.end.value_or(INFINITY) - time.begin;
  if (time.steps)
    duration = std::min(duration, static_cast<double>(*time.steps) * time.dt.value_or(0));
  constexpr std::size_t intervals = 7;
  std::vector<double> times(velocities.varies_in_time() ? intervals + 1 : 1);
  for (double k = 0; double& instant : times) instant = time.begin + duration * k++ / intervals;
  WallWatch(flow, mesh, world, velocities).check(times, console);
}

Finding inlet_without_scalar(const Face& face) {
  return wrong("inlet-scalar",
               fmt::format("{0}: fluid enters by the face {1}, and nothing says what scalar it "
                           "brings: give boundary.{1}.scalar",
                           face.origin.text, face.name));
}

}  // namespace tercet::bdf
