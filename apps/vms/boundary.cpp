#include "apps/vms/boundary.h"

#include <algorithm>
#include <map>

#include "apps/vms/inflow_profile.h"
#include "apps/vms/records.h"

namespace tercet::vms {
namespace {

Surface surface_of(const FacePatch& patch) {
  Surface surface{.area = patch.area()};
  surface.nodes.resize(patch.near().mesh_nodes.size());
  for (const Facet& facet : patch.near().facets) {
    for (const std::size_t node : facet.nodes) {
      SurfaceNode& at = surface.nodes[node];
      at = {patch.part_node(node), at.normal + 1.0 / 3 * facet.area,
            at.area + norm(facet.area) / 3};
    }
  }
  std::erase_if(surface.nodes, [](const SurfaceNode& at) { return at.node < 0; });
  std::ranges::sort(surface.nodes, {}, &SurfaceNode::node);
  return surface;
}

}  // namespace

Boundary::Boundary(const std::vector<Face>& faces, const TetMesh& mesh, const TetPart& part,
                   const Communicator& world)
    : faces_(faces) {
  Inflows inflows(faces.size());
  for (std::size_t k = 0; k < faces.size(); ++k) {
    const FacePatch patch(mesh, part, faces[k].name, world);
    surfaces_.push_back(surface_of(patch));
    if (faces[k].type != FaceType::inflow) continue;
    for (std::size_t node = 0; const Point velocity : inflow_profile(patch, faces[k])) {
      if (const int in_part = patch.part_node(node++); in_part >= 0)
        inflows[k].emplace_back(in_part, velocity);
    }
  }
  world.together([&] { choose_terms(part, inflows); });
}

void Boundary::choose_terms(const TetPart& part, const Inflows& inflows) {
  struct Term {
    std::size_t face;
    Point vector;
  };
  std::multimap<int, Term> terms;  // by node
  const auto offer = [&](int node, const Term& term) {
    const FaceType type = faces_[term.face].type;
    if (const auto held = terms.find(node); held != terms.end()) {
      const FaceType held_type = faces_[held->second.face].type;
      if (type < held_type) {
        terms.erase(node);
      } else if (held_type != FaceType::outflow) {
        return;
      }
    }
    terms.emplace(node, term);
  };
  for (std::size_t k = 0; k < faces_.size(); ++k) {
    const Face& face = faces_[k];
    if (face.type == FaceType::inflow) {
      for (const auto& [node, velocity] : inflows[k]) offer(node, {k, velocity});
      continue;
    }
    for (const SurfaceNode& at : surfaces_[k].nodes) {
      const Point position = part.positions[static_cast<std::size_t>(at.node)];
      offer(at.node, {k, face.type == FaceType::outflow ? at.normal : face.velocity(position, 0)});
    }
  }

  terms_.faces = Adjacency(part.node_count(), [&](const auto& add) {
    for (const auto& [node, term] : terms) add(node, static_cast<int>(term.face));
  });
  terms_.vectors.resize(4 * terms.size());
  std::size_t index = 0;
  for (const auto& [node, term] : terms) {
    if (faces_[term.face].velocity.varies_in_time()) {
      varying_.push_back({index, part.positions[static_cast<std::size_t>(node)]});
    }
    set_point(terms_.vectors, 4 * index++, term.vector);
  }
}

void Boundary::update_velocities(std::vector<double>& vectors, double time) const {
  for (const auto& [term, position] : varying_) {
    const Face& face = faces_[static_cast<std::size_t>(terms_.faces.items[term])];
    set_point(vectors, 4 * term, face.velocity(position, time));
  }
}

double Boundary::largest_speed(double end) const {
  constexpr int intervals = 97;  // a prime, so that the samples seldom fall in step with a period
  std::vector<double> vectors = terms_.vectors;
  double largest = 0;
  for (int sample = 0; sample <= (end > 0 ? intervals : 0); ++sample) {
    const double time = end * sample / intervals;
    update_velocities(vectors, time);
    std::vector<double> factors;
    for (const Face& face : faces_) {
      const double rate = face.waveform ? face.waveform->peak() : std::abs(face.inflow_at(time));
      factors.push_back(face.type == FaceType::velocity ? 1 : rate);
    }
    for (std::size_t term = 0; term < terms_.faces.items.size(); ++term) {
      const double factor = factors[static_cast<std::size_t>(terms_.faces.items[term])];
      largest = std::max(largest, factor * norm(point_at(vectors, 4 * term)));
    }
  }
  return largest;
}

}  // namespace tercet::vms
