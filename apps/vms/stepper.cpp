#include "apps/vms/stepper.h"

#include <numeric>

#include "apps/vms/records.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/vms_elements.h"
#include "modules/vms_nodes.h"

namespace tercet::vms {
namespace {

// From partials to the values that they hold.
std::vector<HaloLink> value_links(std::vector<HaloLink> links) {
  for (HaloLink& link : links) {
    for (std::vector<Index>* list : {&link.send, &link.receive}) {
      std::vector<Index> values;
      for (const Index partial : *list) {
        for (Index k = 0; k < SUM_VALUES; ++k) values.push_back(partial * SUM_SIZE + k);
      }
      *list = std::move(values);
    }
  }
  return links;
}

Teams teams_over_nodes(const Device& device, Index nodes) {
  constexpr Index lanes = 256;
  Teams teams = teams_sharing(device, nodes);
  // A node is a chain of dependent loads, so a GPU gets a lane for each.
  if (device.shape().many_lanes) teams = {.count = divide_up(nodes, lanes), .size = lanes};
  teams.array_share = 1;
  return teams;
}

}  // namespace

// The blocks on the edge of this rank's part go first, so that the others overlap the exchange.
template <auto Kernel, class... Extra>
void Stepper::sum_over_elements(Extra&... extra) {
  const Index stride = device_.shape().many_lanes ? LANES_ELEMENT_STRIDE : PACKS_ELEMENT_STRIDE;
  const auto run = [&](const Buffer<int>& list) {
    const Teams teams{
        .count = list.size(),
        .size = BLOCK_ELEMENTS,
        .scratch = BLOCK_ELEMENTS * stride,
        .array_share = static_cast<double>(list.size()) / static_cast<double>(blocks_.size())};
    launch<Kernel>(device_, teams, list, blocks_, corners_, first_corner_, partial_corners_,
                   arrays_.nodes, partials_, extra...);
  };
  run(shared_blocks_);
  halo_.start({&partials_, 1});
  run(inner_blocks_);
  halo_.finish({&partials_, 1});
}

Stepper::Stepper(const TetPart& part, const BoundaryTerms& terms, std::size_t face_count,
                 Device& device, const Communicator& world)
    : device_(device),
      node_count_(std::ssize(part.positions)),
      blocks_(device, part.blocks),
      shared_blocks_(device, part.shared_blocks),
      inner_blocks_(device, part.inner_blocks),
      corners_(device, part.corners),
      first_corner_(device, part.first_corner),
      partial_corners_(device, part.partial_corners),
      partial_nodes_(device, std::ssize(part.partial_nodes) + BLOCK_ELEMENTS),
      first_partial_(device, part.node_partials.first),
      node_partials_(device, part.node_partials.items),
      partials_(device, part.partial_count * SUM_SIZE),
      first_term_(device, terms.faces.first),
      term_faces_(device, terms.faces.items),
      node_teams_(teams_over_nodes(device, node_count_)),
      team_speeds_(device, node_teams_.count),
      arrays_{.state = {device, node_count_ * STATE_SIZE},
              .nodes = {device, node_count_ * NODE_SIZE},
              .subscales = {device, (Index{part.blocks.back().first_group} * GROUP_ELEMENTS +
                                     FETCH_ELEMENTS) *
                                        SUBSCALE_SIZE},
              .faces = {device, static_cast<Index>(face_count) * FACE_SIZE},
              .term_vectors = {device, terms.vectors}},
      halo_(device, world, value_links(part.links), 1),
      reducer_(device, world),
      masses_(part.node_count()) {
  partial_nodes_.write(part.partial_nodes);
  std::vector<double> nodes(NODE_SIZE * part.node_count());
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    set_point(nodes, NODE_SIZE * node + NODE_PLACE, part.positions[node]);
  }
  arrays_.nodes.write(nodes);
  sum_over_elements<element_geometry>();

  std::vector<int> all(part.node_count());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<double> samples = sample(all);
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    const Point sums = point_at(samples, SAMPLE_SIZE * node + SAMPLE_RESIDUAL);
    masses_[node] = sums[0];
    nodes[NODE_SIZE * node + NODE_INVERSE_MASS] = 1 / sums[0];
    eigenvalue_bound_ = std::max(eigenvalue_bound_, sums[1] / sums[0]);
  }
  eigenvalue_bound_ = world.max(eigenvalue_bound_);
  arrays_.nodes.write(nodes);
}

void Stepper::element_pass(Coefficients coefficients) {
  const int has_force = arrays_.minus_force.size() > 0 ? 1 : 0;
  sum_over_elements<element_step>(coefficients, has_force, arrays_.minus_force, partial_nodes_,
                                  arrays_.subscales);
}

double Stepper::node_pass(double dt) {
  launch<node_step>(device_, node_teams_, node_count_, dt, first_partial_, node_partials_,
                    partials_, first_term_, term_faces_, arrays_.term_vectors, arrays_.faces,
                    arrays_.state, arrays_.nodes, team_speeds_);
  return std::sqrt(reducer_.max(team_speeds_));
}

std::vector<double> Stepper::sample(std::span<const int> nodes) const {
  const Buffer<int> list(device_, nodes);
  Buffer<double> samples(device_, list.size() * SAMPLE_SIZE);
  launch<sample_nodes>(device_, teams_sharing(device_, list.size()), list.size(), list,
                       first_partial_, node_partials_, partials_, arrays_.state, samples);
  return samples.to_vector();
}

WeightedSum::WeightedSum(Device& device, const Communicator& world, std::span<const int> nodes,
                         std::span<const double> weights)
    : device_(device),
      nodes_(device, nodes),
      weights_(device, weights),
      terms_(device, nodes_.size()),
      reducer_(device, world) {}

double WeightedSum::of(const Buffer<double>& state) {
  launch<weigh_nodes>(device_, teams_sharing(device_, nodes_.size()), nodes_.size(), nodes_,
                      weights_, state, terms_);
  return reducer_.sums(terms_).front();
}

}  // namespace tercet::vms
