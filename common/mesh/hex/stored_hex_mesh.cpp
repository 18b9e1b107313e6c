#include "common/mesh/hex/stored_hex_mesh.h"

#include <algorithm>
#include <utility>

#include "common/mesh/disjoint_sets.h"
#include "common/mesh/hex/hex_file.h"
#include "common/mesh/hex/hex_joints.h"
#include "common/mesh/partition.h"
#include "common/reduce/checksum.h"

namespace tercet {
namespace {

std::string hex_checksum(const HexShapes& shapes, const HexJoints& joints) {
  Checksum sum;
  Index index = 0;
  const auto add = [&](const auto& values) {
    for (const auto value : values) sum.add(0, index++, static_cast<double>(value));
  };
  for (const std::array<Point, 8>& corners : shapes.corners) std::ranges::for_each(corners, add);
  for (const HexCurve& curve : shapes.curves) {
    add(curve.point);
    add(std::array<double, 4>{curve.radius, static_cast<double>(curve.element),
                              static_cast<double>(curve.kind), static_cast<double>(curve.site)});
  }
  add(joints.classes);
  add(joints.faces);
  for (const std::string& name : joints.face_names) {
    for (const char letter : name + '\n') sum.add(1, index++, static_cast<unsigned char>(letter));
  }
  return sum.of_this_rank();
}

// From the place of a corner among the 64 points of every element to that among their 8 corners.
// Along each direction its index is 0 or 3, so the lower bit of each pair tells its end.
int corner_of_label(int label) {
  return label / 64 * 8 + (label & 1) + (label >> 1 & 2) + (label >> 2 & 4);
}

// The elements at each class of corners. Elements that share any class share one of these.
Adjacency elements_at_vertices(const std::vector<int>& classes) {
  const std::size_t count = classes.size() / 64;
  return {8 * count, [&](const auto& add) {
            for (std::size_t element = 0; element < count; ++element) {
              std::array<int, 8> keys{};
              for (std::size_t corner = 0; corner < 8; ++corner) {
                keys[corner] =
                    corner_of_label(classes[64 * element + class_point_of_corner(corner)]);
                if (std::ranges::count(std::span(keys).first(corner), keys[corner]) == 0) {
                  add(keys[corner], static_cast<int>(element));
                }
              }
            }
          }};
}

}  // namespace

struct StoredHexMesh::Whole {
  // What a part needs for as long as it lives.
  struct Geometry {
    HexShapes shapes;
    std::vector<Index> tags;
  };

  std::shared_ptr<const Geometry> geometry;
  HexJoints joints;
  std::string checksum;
  bool is_nek_file = false;
  std::map<std::string, std::string> first_elements, scalar_codes;  // by face
};

StoredHexMesh::StoredHexMesh(std::string_view bytes, const std::string& name,
                             const HexFileRequest& request) {
  HexFile file = read_hex_file(bytes, name, request);
  Whole whole{.joints = join_faces(file, request),
              .is_nek_file = file.is_nek_file,
              .scalar_codes = file.scalar_codes};
  whole.checksum = hex_checksum(file.shapes, whole.joints);
  for (std::size_t face = 0; face < whole.joints.faces.size(); ++face) {
    const int number = whole.joints.faces[face];
    if (number == HexElement::inner_face) continue;
    std::string& first =
        whole.first_elements[whole.joints.face_names[static_cast<std::size_t>(number)]];
    if (first.empty()) first = file.describe(face / 6);
  }
  whole.geometry = std::make_shared<Whole::Geometry>(
      Whole::Geometry{std::move(file.shapes), std::move(file.tags)});
  whole_ = std::make_shared<Whole>(std::move(whole));
}

Index StoredHexMesh::element_count() const { return std::ssize(whole_->geometry->tags); }

Index StoredHexMesh::piece_count() const {
  const Adjacency elements_at = elements_at_vertices(whole_->joints.classes);
  DisjointSets pieces(whole_->geometry->tags.size());
  for (std::size_t vertex = 0; vertex < elements_at.size(); ++vertex) {
    for (const int element : elements_at[vertex])
      pieces.unite(element, elements_at[vertex].front());
  }
  Index count = 0;
  for (int element = 0; const int least : std::move(pieces).least_members())
    count += least == element++ ? 1 : 0;
  return count;
}

bool StoredHexMesh::is_plane() const { return whole_->geometry->shapes.is_plane; }
bool StoredHexMesh::is_nek_file() const { return whole_->is_nek_file; }
const std::string& StoredHexMesh::checksum() const { return whole_->checksum; }

const std::vector<std::string>& StoredHexMesh::face_names() const {
  return whole_->joints.face_names;
}

const std::vector<std::string>& StoredHexMesh::periodic_names() const {
  return whole_->joints.periodic_names;
}

std::string StoredHexMesh::scalar_code(const std::string& face) const {
  return whole_->scalar_codes.contains(face) ? whole_->scalar_codes.at(face) : "";
}

const std::string& StoredHexMesh::first_element_on(const std::string& face) const {
  return whole_->first_elements.at(face);
}

HexMesh StoredHexMesh::part(int rank, int ranks) const {
  const HexJoints& joints = whole_->joints;
  const Adjacency elements_at = elements_at_vertices(joints.classes);
  const std::vector<int> owners = partition(elements_at, element_count(), ranks);
  const auto is_own = [&](int element) {
    return owners[static_cast<std::size_t>(element)] == rank;
  };
  std::vector<bool> is_needed(owners.size());
  for (std::size_t vertex = 0; vertex < elements_at.size(); ++vertex) {
    if (std::ranges::none_of(elements_at[vertex], is_own)) continue;
    for (const int element : elements_at[vertex])
      is_needed[static_cast<std::size_t>(element)] = true;
  }

  HexMesh mesh{.element_count = element_count(),
               .own_count = static_cast<int>(std::ranges::count(owners, rank)),
               .face_names = joints.face_names};
  mesh.elements.reserve(
      static_cast<std::size_t>(std::count(is_needed.begin(), is_needed.end(), true)));
  for (const bool own : {true, false}) {
    for (std::size_t number = 0; number < owners.size(); ++number) {
      if (!is_needed[number] || (owners[number] == rank) != own) continue;
      HexElement element{static_cast<Index>(number), owners[number]};
      std::copy_n(&joints.faces[6 * number], 6, element.faces.begin());
      std::copy_n(&joints.classes[64 * number], 64, element.classes.begin());
      mesh.elements.push_back(element);
    }
  }
  mesh.positions = [geometry = whole_->geometry](Index number, std::span<const double> nodes) {
    return geometry->shapes.positions(static_cast<std::size_t>(number), nodes);
  };
  mesh.tag_of = [geometry = whole_->geometry](Index number) {
    return geometry->tags[static_cast<std::size_t>(number)];
  };
  return mesh;
}

}  // namespace tercet
