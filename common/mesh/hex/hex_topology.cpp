#include "common/mesh/hex/hex_topology.h"

#include <algorithm>
#include <tuple>

namespace tercet {
namespace {

constexpr int parts_of_element = 27;
enum Extent { at_low_end, between_ends, at_high_end };  // of a part, along one direction

Triple extents_of(int part) { return point_indices(part % parts_of_element, 3); }

}  // namespace

HexTopology::HexTopology(HexMesh mesh) : mesh_(std::move(mesh)) {
  // Copies are ordered first by the ends that they lie at, and then by element.
  std::vector<std::tuple<Index, int, Index, int>> sorted;
  const auto count = static_cast<int>(mesh_.elements.size()) * parts_of_element;
  sorted.reserve(static_cast<std::size_t>(count));
  for (int part = 0; part < count; ++part) {
    const auto [name, frame] = name_and_frame(part);
    frames_.push_back(frame);
    const auto [r, s, t] = extents_of(part);
    sorted.emplace_back(name, point_at({r / at_high_end, s / at_high_end, t / at_high_end}, 2),
                        element(part / parts_of_element).number, part);
  }
  std::ranges::sort(sorted);
  entities_.resize(sorted.size());
  for (std::size_t k = 0; k < sorted.size(); ++k) {
    const int part = std::get<3>(sorted[k]);
    entities_[static_cast<std::size_t>(part)] = static_cast<int>(parts_.size());
    parts_.items.push_back(part);
    if (k + 1 == sorted.size() || std::get<0>(sorted[k + 1]) != std::get<0>(sorted[k]))
      parts_.end_key();
  }
}

// The name is the least class among the part's points, and marks its origin. A face's first
// direction runs towards the lesser of the two classes beside that.
std::pair<Index, HexTopology::Frame> HexTopology::name_and_frame(int part) const {
  const auto& classes = element(part / parts_of_element).classes;
  const auto class_at = [&](Triple at) {
    return classes[static_cast<std::size_t>(point_at(at, 4))];
  };
  const Triple extents = extents_of(part);
  Triple origin{};
  for (int corner = 0; corner < 8; ++corner) {
    Triple at = point_indices(corner, 2);
    for (std::size_t d = 0; d < 3; ++d)
      at[d] = extents[d] == between_ends ? 1 + at[d] : extents[d] / at_high_end * 3;
    if (corner == 0 || class_at(at) < class_at(origin)) origin = at;
  }
  Frame frame;
  std::array<Index, 2> beside{};
  for (std::size_t d = 0, found = 0; d < 3; ++d) {
    frame.starts_high[d] = origin[d] >= 2;
    if (extents[d] != between_ends || found == 2) continue;
    Triple next = origin;
    next[d] = 3 - next[d];
    beside[found] = class_at(next);
    frame.directions[found++] = static_cast<std::int8_t>(d);
    if (found == 2 && beside[1] < beside[0]) std::swap(frame.directions[0], frame.directions[1]);
  }
  return {class_at(origin), frame};
}

std::span<const int> HexTopology::parts_meeting(int part) const {
  return parts_[static_cast<std::size_t>(entities_[static_cast<std::size_t>(part)])];
}

int HexTopology::part_of(ElementPoint at, int degree) {
  Triple extents = point_indices(at.point, degree + 1);
  for (int& i : extents) i = i == 0 ? at_low_end : i == degree ? at_high_end : between_ends;
  return at.element * parts_of_element + point_at(extents, 3);
}

Triple HexTopology::carried(Triple point, int from_part, int to_part, int degree) const {
  const Frame& from = frames_[static_cast<std::size_t>(from_part)];
  const Frame& to = frames_[static_cast<std::size_t>(to_part)];
  Triple there{};
  for (std::size_t d = 0; d < 3; ++d) there[d] = to.starts_high[d] ? degree : 0;
  for (std::size_t k = 0; k < 2 && from.directions[k] >= 0; ++k) {
    const auto a = static_cast<unsigned char>(from.directions[k]);
    const auto b = static_cast<unsigned char>(to.directions[k]);
    there[b] = from.starts_high[a] == to.starts_high[b] ? point[a] : degree - point[a];
  }
  return there;
}

void HexTopology::find_copies(ElementPoint at, int degree,
                              std::vector<ElementPoint>& copies) const {
  const int own = part_of(at, degree), n = degree + 1;
  copies.clear();
  for (const int part : parts_meeting(own)) {
    copies.push_back({part / parts_of_element,
                      part == own
                          ? at.point
                          : point_at(carried(point_indices(at.point, n), own, part, degree), n)});
  }
}

int HexTopology::other_side(int element, std::size_t face) const {
  const int own = element * parts_of_element + point_at(face_point(face, 1, 1, 3), 3);
  const std::span<const int> both = parts_meeting(own);
  return both.front() == own ? both.back() : both.front();
}

HexTopology::Neighbour HexTopology::neighbour(int element, std::size_t face) const {
  const int part = other_side(element, face);
  Neighbour beyond{.element = part / parts_of_element};
  while (face_point(beyond.face, 1, 1, 3) != extents_of(part)) ++beyond.face;
  return beyond;
}

Triple HexTopology::across(int element, std::size_t face, Triple point, int degree) const {
  const int own = element * parts_of_element + point_at(face_point(face, 1, 1, 3), 3);
  return carried(point, own, other_side(element, face), degree);
}

std::vector<int> HexTopology::least_by_part(const std::function<int(int, std::size_t)>& priority,
                                            int otherwise) const {
  std::vector<int> by_entity(parts_.size(), otherwise);
  for (int place = 0; place < std::ssize(mesh_.elements); ++place) {
    for (std::size_t face = 0; face < 6; ++face) {
      if (element(place).faces[face] == HexElement::inner_face) continue;
      const int value = priority(place, face);
      for (int k = 0; k < 9; ++k) {
        const int part = place * parts_of_element + point_at(face_point(face, k % 3, k / 3, 3), 3);
        int& least = by_entity[static_cast<std::size_t>(entities_[static_cast<std::size_t>(part)])];
        least = std::min(least, value);
      }
    }
  }
  std::vector<int> by_part(entities_.begin(),
                           entities_.begin() + Index{mesh_.own_count} * parts_of_element);
  for (int& entity : by_part) entity = by_entity[static_cast<std::size_t>(entity)];
  return by_part;
}

}  // namespace tercet
