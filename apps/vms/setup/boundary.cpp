#include "apps/vms/setup/boundary.h"

#include <algorithm>
#include <map>

#include "apps/vms/setup/records.h"
#include "common/reduce/host_sums.h"
#include "kernels/vms/face_types.h"

namespace tercet::vms {
namespace {

Surface surface_of(const FacePatch& patch, const TetPart& part) {
  Surface surface{.area = patch.area(), .triangle_count = patch.facet_count()};
  surface.nodes.resize(patch.node_count());
  for (const Facet& facet : patch.facets()) {
    for (const std::size_t node : facet.nodes) {
      SurfaceNode& at = surface.nodes[node];
      at = {patch.part_node(node), at.normal + 1.0 / 3 * facet.area,
            at.area + norm(facet.area) / 3};
    }
  }
  std::erase_if(surface.nodes, [](const SurfaceNode& at) { return at.node < 0; });
  std::ranges::sort(surface.nodes, {}, &SurfaceNode::node);
  HostSums moments(3);
  for (const SurfaceNode& at : surface.nodes) {
    const auto node = static_cast<std::size_t>(at.node);
    for (std::size_t d = 0; d < 3 && part.owned[node]; ++d)
      moments.add(d, at.area * part.positions[node][d]);
  }
  surface.centre = 1 / surface.area * point_at(std::move(moments).over_all_ranks(patch.world()), 0);
  return surface;
}

// Each wall triangle, by its sorted nodes in the part, with its face.
using LooseTriangles = std::map<std::array<std::size_t, 3>, std::pair<std::size_t, WallTriangle>>;

void list_triangles(const FacePatch& patch, std::size_t face, LooseTriangles& triangles) {
  for (const Facet& facet : patch.facets()) {
    if (std::ranges::any_of(facet.nodes,
                            [&](std::size_t node) { return patch.part_node(node) < 0; }))
      continue;
    std::array<std::size_t, 3> nodes{};
    for (std::size_t a = 0; a < 3; ++a)
      nodes[a] = static_cast<std::size_t>(patch.part_node(facet.nodes[a]));
    std::ranges::sort(nodes);
    triangles.try_emplace(nodes, face, WallTriangle{.number = facet.number, .area = facet.area});
  }
}

void find_apexes(const LooseTriangles& triangles, const TetPart& part,
                 std::vector<Surface>& surfaces) {
  std::vector<char> is_on_wall(part.node_count());
  for (const auto& entry : triangles) {
    for (const std::size_t node : entry.first) is_on_wall[node] = 1;
  }
  part.for_each_element([&](std::size_t /*block*/, std::array<std::size_t, 4> nodes) {
    if (is_on_wall[nodes[0]] + is_on_wall[nodes[1]] + is_on_wall[nodes[2]] + is_on_wall[nodes[3]] <
        3)
      return;
    const double volume = signed_volume(part.positions_of(nodes));
    std::ranges::sort(nodes);
    for (const std::size_t apex : nodes) {
      std::array<std::size_t, 3> others{};
      std::ranges::remove_copy(nodes, others.begin(), apex);
      const auto found = triangles.find(others);
      if (found == triangles.end()) continue;
      const auto& [face, triangle] = found->second;
      surfaces[face].triangles.push_back({triangle.number, static_cast<int>(apex), triangle.area,
                                          3 * volume / norm(triangle.area)});
    }
  });
}

}  // namespace

Boundary::Boundary(const Problem& problem, const TetMesh& mesh, const TetPart& part,
                   const Communicator& world)
    : faces_(problem.faces) {
  std::map<std::size_t, FacePatch> inlet_patches;
  LooseTriangles triangles;
  for (std::size_t k = 0; k < faces_.size(); ++k) {
    FacePatch patch(mesh, part, faces_[k].name, world);
    surfaces_.push_back(surface_of(patch, part));
    if (faces_[k].type == FaceType::wall) list_triangles(patch, k, triangles);
    if (faces_[k].type == FaceType::inflow) inlet_patches.emplace(k, std::move(patch));
  }
  find_apexes(triangles, part, surfaces_);
  std::map<std::size_t, Inlet> inlets;
  for (const auto& [k, patch] : inlet_patches) {
    Inlet& inlet = inlets[k];
    inlet.profile = inflow_profile(patch, faces_[k], problem, sliding_nodes(k));
    for (std::size_t node = 0; node < inlet.profile.steady.size(); ++node) {
      if (patch.part_node(node) >= 0) inlet.patch_nodes[patch.part_node(node)] = node;
    }
  }
  world.together([&] { choose_terms(part, inlets); });
  for (const auto& [k, inlet] : inlets) {
    if (faces_[k].profile == Profile::womersley) add_womersley_inlet(k, inlet);
  }
}

std::set<int> Boundary::sliding_nodes(std::size_t inlet) const {
  std::set<int> nodes;
  for (std::size_t k = 0; k < faces_.size(); ++k) {
    if (faces_[k].type != FaceType::slip) continue;
    for (const SurfaceNode& at : surfaces_[k].nodes) nodes.insert(at.node);
  }
  for (std::size_t k = 0; k < faces_.size(); ++k) {
    if (faces_[k].type == FaceType::slip || k == inlet) continue;
    for (const SurfaceNode& at : surfaces_[k].nodes) nodes.erase(at.node);
  }
  return nodes;
}

void Boundary::add_womersley_inlet(std::size_t face, const Inlet& inlet) {
  InletShapes& shapes = womersley_inlets_.emplace_back(
      InletShapes{.face = face, .direction = inlet.profile.direction});
  std::vector<std::size_t> places;
  for (const auto& [node, place] : inlet.patch_nodes) {
    const int term = terms_.faces.first[static_cast<std::size_t>(node)];
    if (terms_.faces.items[static_cast<std::size_t>(term)] != static_cast<int>(face)) continue;
    shapes.terms.push_back(term);
    places.push_back(place);
  }
  const auto add_shape = [&](const std::vector<double>& values) {
    for (const std::size_t place : places) shapes.values.push_back(values[place]);
  };
  add_shape(inlet.profile.steady);
  std::ranges::for_each(inlet.profile.oscillating, add_shape);
  shapes.values.resize(WOMERSLEY_SHAPES * places.size());  // a plug has only the first
}

Point Boundary::free_part(int node, Point vector) const {
  auto term = static_cast<std::size_t>(terms_.faces.first[static_cast<std::size_t>(node)]);
  for (const int number : terms_.faces[static_cast<std::size_t>(node)]) {
    const Face& face = faces_[static_cast<std::size_t>(number)];
    const Point normal = point_at(terms_.vectors, 4 * term++);
    if (face.has_given_velocity()) return {};
    if (face.type == FaceType::slip) vector = vector - dot(vector, normal) * normal;
  }
  return vector;
}

void Boundary::choose_terms(const TetPart& part, const std::map<std::size_t, Inlet>& inlets) {
  struct Term {
    std::size_t face;
    Point vector;
  };
  std::multimap<int, Term> terms;  // by node
  const auto is_given = [&](int node) {
    const auto held = terms.find(node);
    return held != terms.end() && faces_[held->second.face].has_given_velocity();
  };
  // A node's slip normals are made orthonormal, and one that the others nearly span is left out.
  const auto add_slip = [&](std::size_t face, const SurfaceNode& at) {
    Point normal = at.normal;
    for (auto [held, end] = terms.equal_range(at.node); held != end; ++held) {
      const auto& [other, unit] = held->second;
      if (faces_[other].type == FaceType::slip) normal = normal - dot(normal, unit) * unit;
    }
    if (norm(normal) > 0.25 * at.area)
      terms.emplace(at.node, Term{face, 1 / norm(normal) * normal});
  };
  for (const FaceType type :
       {FaceType::wall, FaceType::inflow, FaceType::velocity, FaceType::outflow, FaceType::slip}) {
    for (std::size_t k = 0; k < faces_.size(); ++k) {
      const Face& face = faces_[k];
      if ((face.is_outlet() ? FaceType::outflow : face.type) != type) continue;
      for (const SurfaceNode& at : surfaces_[k].nodes) {
        if (is_given(at.node)) continue;
        if (type == FaceType::slip) {
          add_slip(k, at);
        } else if (type == FaceType::inflow) {
          const auto& [patch_nodes, profile] = inlets.at(k);
          terms.emplace(at.node,
                        Term{k, profile.steady[patch_nodes.at(at.node)] * profile.direction});
        } else {
          const Point position = part.positions[static_cast<std::size_t>(at.node)];
          terms.emplace(at.node,
                        Term{k, face.is_outlet() ? at.normal : face.velocity(position, 0)});
        }
      }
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
    if (faces_[term.face].is_outlet() && dot(term.vector, term.vector) > 0)
      terms_.vectors[4 * index + 3] = 1 / dot(term.vector, term.vector);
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
  constexpr int intervals = 97;  // a prime, so that the instants seldom fall in step with a period
  std::vector<double> vectors = terms_.vectors;
  double largest = 0;
  for (int instant = 0; instant <= (end > 0 ? intervals : 0); ++instant) {
    const double time = end * instant / intervals;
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
