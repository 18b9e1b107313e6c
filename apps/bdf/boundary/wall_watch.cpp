#include "apps/bdf/boundary/wall_watch.h"

#include <utility>

namespace tercet::bdf {

WallWatch::WallWatch(const Flow& flow, const RankMesh& mesh, const Communicator& world,
                     FaceValues& velocities)
    : flow_(flow), world_(world), velocities_(velocities) {
  for (const SurfacePoint& at : mesh.surface) {
    if (flow.faces[at.face].type != FaceType::velocity) continue;
    points_.emplace_back(&at, velocities.slots().at({at.place.element, at.place.point, 0}));
  }
}

template <class Visit>
void WallWatch::for_each_velocity(double time, const Visit& visit) {
  const std::vector<double>& values = velocities_.at(time);
  for (const auto& [at, u] : points_) visit(*at, Point{values[u], values[u + 1], values[u + 2]});
}

double WallWatch::rate_at(double time) {
  double largest = 0;
  for_each_velocity(time, [&](const SurfacePoint& at, Point velocity) {
    double rate = 0;
    for (const Point direction : at.per_spacing) rate += std::abs(dot(direction, velocity));
    largest = std::max(largest, rate);
  });
  return world_.max(largest);
}

void WallWatch::add_to_balance(double time) {
  if (flow_.has_face(FaceType::outflow) || balance_.is_upset()) return;
  if (std::exchange(has_balance_, true) && !velocities_.varies_in_time()) return;
  WallFlux flux;
  for_each_velocity(time,
                    [&](const SurfacePoint& at, Point velocity) { flux.add(at.area, velocity); });
  sum_over_ranks({&flux, 1}, world_);
  balance_.add(flux, time);
}

std::optional<std::string> WallWatch::warning() const {
  if (!balance_.is_upset()) return std::nullopt;
  return "the walls " + balance_.describe() +
         ". The flow has no way out, so the answer will be wrong: " +
         (flow_.mesh.names_faces ? "balance the faces' velocities, or make one face an outflow"
                                 : "balance walls.velocity, or make that direction periodic");
}

std::optional<std::string> foresee_imbalance(const Flow& flow, const RankMesh& mesh,
                                             const Communicator& world) {
  FaceValues velocities =
      FaceValues::given(mesh, world, flow.faces, velocity_masks(mesh, flow.faces), &Face::velocity);
  WallWatch watch(flow, mesh, world, velocities);
  const Timing& time = flow.time;
  const double steps_long =
      static_cast<double>(time.steps.value_or(0)) * time.dt.value_or(time.dt_max);
  const double duration = time.end && !time.steps
                              ? *time.end - time.begin
                              : std::min(steps_long, time.end.value_or(INFINITY) - time.begin);
  constexpr int intervals = 7;
  for (int instant = 0; instant <= intervals; ++instant)
    watch.add_to_balance(time.begin + duration * instant / intervals);
  return watch.warning();
}

}  // namespace tercet::bdf
