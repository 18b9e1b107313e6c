#include "apps/vms/solver/absorber.h"

#include <cmath>

#include "common/device/launch.h"
#include "modules/vms_openings.h"

namespace tercet::vms {

Absorber::Absorber(const Domain& domain, std::size_t face, Stepper& stepper, int member,
                   Device& device, const Communicator& world)
    : device_(device),
      arrays_(stepper.arrays()),
      face_(face),
      area_(domain.boundary.surfaces()[face].area),
      first_node_(member * std::ssize(domain.part.positions)),
      record_((member * std::ssize(domain.boundary.surfaces()) + static_cast<Index>(face)) *
              FACE_SIZE),
      outflow_(device, 1),
      mean_outflow_(device, 1),
      reducer_(device, world) {
  std::vector<int> nodes;
  std::vector<double> normals;
  for (const SurfaceNode& at : domain.boundary.surfaces()[face].nodes) {
    if (!domain.part.owned[static_cast<std::size_t>(at.node)]) continue;
    nodes.push_back(at.node);
    normals.insert(normals.end(), {at.normal[0], at.normal[1], at.normal[2], 0});
  }
  nodes_ = {device, nodes};
  normals_ = {device, normals};
  terms_ = {device, nodes_.size()};
  find_outflow(mean_outflow_);
}

void Absorber::find_outflow(Buffer<double>& outflow) {
  launch<weigh_nodes>(device_, teams_sharing(device_, nodes_.size()), nodes_.size(), nodes_,
                      normals_, first_node_, arrays_.state, terms_);
  reducer_.sums_into(terms_, 1, outflow);
}

void Absorber::apply(double dt, double pressure, const Scales& scales) {
  const double c = scales.sound_speed;
  find_outflow(outflow_);
  launch<absorb_sound>(device_, Teams{.count = 1}, pressure, c, area_, dt * c / (3 * scales.length),
                       record_, outflow_, mean_outflow_, arrays_.faces);
}

void Absorber::set_mean_outflow(double value) {
  std::isnan(value) ? find_outflow(mean_outflow_) : mean_outflow_.write({&value, 1});
}

}  // namespace tercet::vms
