#include "common/mesh/hex/hex_joints.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/mesh/box_tree.h"
#include "common/mesh/disjoint_sets.h"

namespace tercet {
namespace {

// The corners of a face, anticlockwise as seen from outside.
struct FaceOutline {
  std::array<Point, 4> x;

  [[nodiscard]] Point centroid() const { return 0.25 * (x[0] + x[1] + x[2] + x[3]); }

  [[nodiscard]] Point normal() const {
    const Point area = cross(x[2] - x[0], x[3] - x[1]);
    return 1 / norm(area) * area;
  }

  // Whether the other lies against this, with its centroid inside the outline.
  [[nodiscard]] bool touches(const FaceOutline& other, double gap) const {
    const Point n = normal();
    const Point point = other.centroid();
    for (std::size_t k = 0; k < 4; ++k) {
      const Point edge = x[(k + 1) % 4] - x[k];
      if (dot(cross(edge, point - x[k]), n) < -1e-6 * gap * norm(edge)) return false;
    }
    return std::abs(dot(point - centroid(), n)) < gap && dot(other.normal(), n) < -0.9;
  }
};

// Two faces that meet run opposite ways round, so corner k of one is this corner of the other.
constexpr std::size_t facing_corner(std::size_t k, std::size_t turn) { return (turn + 4 - k) % 4; }

class FaceJoiner {
 public:
  explicit FaceJoiner(const HexFile& file)
      : file_(file), partners_(6 * file.shapes.size(), none), points_(64 * file.shapes.size()) {}

  HexJoints join_all(const HexFileRequest& request) && {
    for (std::size_t element = 0; file_.shapes.is_plane && element < file_.shapes.size();
         ++element) {
      join_periodic(6 * element + 4, 6 * element + 5, file_.name);
    }
    for (const auto& [face, other] : file_.periodic_faces) {
      join_periodic(face, other, file_.name + ": two periodic faces");
    }
    for (const HexFile::PeriodicLink& link : file_.periodic_links) join_link(link);
    for (const HexFileRequest::PeriodicPair& pair : request.periodic) join_pair(pair);
    name_faces(request.interior);
    file_.finder.for_each_set([&](std::span<const int> faces) { join_shared(faces); });
    for (const std::string& name : request.interior) require_inside(name);
    name_the_rest();
    for (std::size_t element = 0; element < file_.shapes.size(); ++element) {
      if (!file_.shapes.is_mirrored[element]) continue;
      std::swap(joints_.faces[6 * element], joints_.faces[6 * element + 2]);
      std::swap(joints_.faces[6 * element + 1], joints_.faces[6 * element + 3]);
    }
    joints_.classes = std::move(points_).least_members();
    return std::move(joints_);
  }

 private:
  static constexpr int none = -1;
  static constexpr int no_name = HexElement::inner_face;

  [[nodiscard]] bool is_joined(std::size_t face) const { return partners_[face] != none; }
  [[nodiscard]] bool is_named(std::size_t face) const { return joints_.faces[face] != no_name; }
  [[nodiscard]] double size_at(std::size_t face) const {
    return file_.shapes.shortest_edge(face / 6);
  }

  // Going anticlockwise as seen from outside.
  [[nodiscard]] std::size_t corner(std::size_t face, std::size_t k) const {
    return corners_of_face[face % 6][file_.shapes.is_mirrored[face / 6] ? 3 - k : k];
  }

  [[nodiscard]] FaceOutline outline(std::size_t face) const {
    FaceOutline result{};
    for (std::size_t k = 0; k < 4; ++k)
      result.x[k] = file_.shapes.corners[face / 6][corner(face, k)];
    return result;
  }

  [[nodiscard]] std::string describe(std::size_t face) const {
    return fmt::format("the face of element {} at {}", file_.tags[face / 6],
                       to_text(outline(face).centroid()));
  }

  // The place of a face's corner among the 4 x 4 x 4 points of all elements, after any mirroring.
  [[nodiscard]] int label(std::size_t face, std::size_t k) const {
    std::size_t own = corner(face, k);
    if (file_.shapes.is_mirrored[face / 6]) own = (own & 4) | (own & 1) << 1 | (own & 2) >> 1;
    return static_cast<int>(face / 6 * 64 + class_point_of_corner(own));
  }

  // Unites the 16 points that meet.
  void join(std::size_t face, std::size_t other, std::size_t turn) {
    partners_[face] = static_cast<int>(other);
    partners_[other] = static_cast<int>(face);
    std::array<int, 4> own{};
    std::array<int, 4> facing{};
    for (std::size_t k = 0; k < 4; ++k) {
      own[k] = label(face, k);
      facing[k] = label(other, facing_corner(k, turn));
    }
    for (int j = 0; j < 4; ++j) {
      for (int i = 0; i < 4; ++i) {
        const auto point = [&](const std::array<int, 4>& at) {
          return at[0] + (at[1] - at[0]) / 3 * i + (at[3] - at[0]) / 3 * j;
        };
        points_.unite(point(own), point(facing));
      }
    }
  }

  // Matches the corners by their offsets from the centroids.
  void join_periodic(std::size_t face, std::size_t other, const std::string& subject) {
    if (partners_[face] == static_cast<int>(other)) return;
    if (is_joined(face) || is_joined(other)) {
      throw InputError(fmt::format("{} do not match: {} already has another partner", subject,
                                   describe(is_joined(face) ? face : other)));
    }
    const FaceOutline own = outline(face);
    const FaceOutline facing = outline(other);
    const Point period = facing.centroid() - own.centroid();
    std::array<double, 4> misfits{};
    for (std::size_t turn = 0; turn < 4; ++turn) {
      for (std::size_t k = 0; k < 4; ++k) {
        misfits[turn] =
            std::max(misfits[turn], norm(facing.x[facing_corner(k, turn)] - own.x[k] - period));
      }
    }
    const auto turn = static_cast<std::size_t>(std::ranges::min_element(misfits) - misfits.begin());
    if (misfits[turn] > same_point_tolerance * std::min(size_at(face), size_at(other))) {
      throw InputError(fmt::format("{} do not match: no translation puts {} against {}", subject,
                                   describe(face), describe(other)));
    }
    join(face, other, turn);
  }

  [[nodiscard]] Point centroid_of(const std::vector<std::size_t>& faces) const {
    Point sum{};
    for (const std::size_t face : faces) sum = sum + outline(face).centroid();
    return 1 / static_cast<double>(faces.size()) * sum;
  }

  void join_link(const HexFile::PeriodicLink& link) {
    if (link.from.size() != link.to.size()) {
      throw InputError(fmt::format("{} do not match: they have {} and {} element faces",
                                   link.subject, link.from.size(), link.to.size()));
    }
    const Point period = centroid_of(link.to) - centroid_of(link.from);
    std::vector<BoxTree::Item> targets;
    for (const std::size_t face : link.to) {
      const Point centroid = outline(face).centroid();
      targets.push_back(
          {Bounds{centroid, centroid}.widened(same_point_tolerance * size_at(face)), face});
    }
    const BoxTree tree(std::move(targets));
    for (const std::size_t face : link.from) {
      const FaceOutline own = outline(face);
      std::optional<std::size_t> found;
      tree.for_each_at(own.centroid() + period, [&](std::size_t other) {
        if (!found || dot(outline(other).normal(), own.normal()) < 0) found = other;
      });
      if (!found) {
        throw InputError(fmt::format("{} do not match: {} meets no face when moved by {}",
                                     link.subject, describe(face), to_text(period)));
      }
      join_periodic(face, *found, link.subject);
    }
  }

  [[nodiscard]] const std::vector<std::size_t>& faces_named(const std::string& name,
                                                            const std::string& origin) const {
    if (const auto found = file_.named_faces.find(name); found != file_.named_faces.end())
      return found->second;
    std::vector<std::string> known;
    known.reserve(file_.named_faces.size());
    for (const auto& [other, faces] : file_.named_faces) known.push_back(quote(other));
    throw InputError(
        fmt::format("{}: {} has no face named {}; it names {}", origin, file_.name, quote(name),
                    known.empty() ? "none" : fmt::format("{}", fmt::join(known, ", "))));
  }

  void join_pair(const HexFileRequest::PeriodicPair& pair) {
    const HexFile::PeriodicLink link{
        faces_named(pair.first, pair.origin), faces_named(pair.second, pair.origin),
        fmt::format("{}: the faces {} and {} of {}", pair.origin, quote(pair.first),
                    quote(pair.second), file_.name)};
    const auto is_done = [&](std::size_t face) {
      return is_joined(face) &&
             std::ranges::binary_search(link.to, static_cast<std::size_t>(partners_[face]));
    };
    if (link.from.size() != link.to.size() || !std::ranges::all_of(link.from, is_done))
      join_link(link);
  }

  // Only periodic faces are joined as yet.
  void name_faces(const std::vector<std::string>& interior) {
    std::map<std::size_t, std::string> groups_of;
    for (const auto& [name, faces] : file_.named_faces) {
      if (std::ranges::count(interior, name) > 0) continue;
      const auto is_periodic = [&](std::size_t face) { return is_joined(face); };
      if (std::ranges::any_of(faces, is_periodic)) joints_.periodic_names.push_back(name);
      for (const std::size_t face : faces) {
        if (is_periodic(face)) continue;
        std::string& groups = groups_of[face];
        groups += groups.empty() ? name : group_separator + name;
      }
    }
    std::map<std::string, int> numbers;
    for (const auto& [face, groups] : groups_of) numbers[groups];
    for (auto& [groups, number] : numbers) {
      number = static_cast<int>(joints_.face_names.size());
      joints_.face_names.push_back(groups);
    }
    joints_.faces.assign(partners_.size(), no_name);
    for (const auto& [face, groups] : groups_of) joints_.faces[face] = numbers[groups];
  }

  void require_inside(const std::string& name) const {
    for (const std::size_t face : faces_named(name, "an interior face")) {
      if (is_joined(face) || is_named(face)) continue;
      file_.refuse(fmt::format("{} cannot be interior, since {} lies on the boundary", quote(name),
                               describe(face)));
    }
  }

  // Of faces that have the same vertices.
  void join_shared(std::span<const int> faces) {
    if (faces.size() == 1) return;
    const auto face = static_cast<std::size_t>(faces[0]);
    const auto other = static_cast<std::size_t>(faces[1]);
    if (faces.size() > 2) {
      file_.refuse(fmt::format(
          "the mesh is not conforming: {} is shared with both element {} and element {}",
          describe(face), file_.tags[other / 6],
          file_.tags[static_cast<std::size_t>(faces[2]) / 6]));
    }
    const std::size_t turn = turn_between(face, other);
    if (is_joined(face) || is_joined(other)) return;
    if (!is_named(face) && !is_named(other)) return join(face, other, turn);
    if (!is_named(face)) joints_.faces[face] = joints_.faces[other];
    if (!is_named(other)) joints_.faces[other] = joints_.faces[face];
  }

  [[nodiscard]] std::size_t turn_between(std::size_t face, std::size_t other) const {
    const auto vertex = [&](std::size_t of, std::size_t k) {
      return file_.finder.vertex(of / 6, corner(of, k));
    };
    for (std::size_t turn = 0; turn < 4; ++turn) {
      std::size_t k = 0;
      while (k < 4 && vertex(face, k) == vertex(other, facing_corner(k, turn))) ++k;
      if (k == 4) return turn;
    }
    file_.refuse(
        fmt::format("{} overlaps element {}: they lie on the same side of a face that they share",
                    file_.describe(face / 6), file_.tags[other / 6]));
  }

  void name_the_rest() {
    std::vector<std::size_t> open;
    for (std::size_t face = 0; face < partners_.size(); ++face) {
      if (!is_joined(face)) open.push_back(face);
    }
    if (std::ranges::all_of(open, [&](std::size_t face) { return is_named(face); })) return;
    if (!file_.unplaced_link.empty()) {
      throw InputError(file_.unplaced_link +
                       " have neither elements nor nodes in the file: put both in physical groups");
    }
    refuse_unnamed_contact(open);
    const std::string unnamed = "unnamed";
    std::vector<std::string>& names = joints_.face_names;
    const auto place = std::ranges::lower_bound(names, unnamed);
    const auto number = static_cast<int>(place - names.begin());
    const bool is_new = place == names.end() || *place != unnamed;
    if (is_new) names.insert(place, unnamed);
    for (const std::size_t face : open) {
      int& name = joints_.faces[face];
      if (is_new && name >= number) ++name;
      if (name == no_name) name = number;
    }
  }

  // Hanging nodes and unmerged blocks leave open faces inside the mesh, which must not pass for
  // walls.
  void refuse_unnamed_contact(const std::vector<std::size_t>& open) const {
    const auto gap = [&](std::size_t face) { return 0.1 * size_at(face); };  // chords cut curves
    std::vector<BoxTree::Item> items;
    items.reserve(open.size());
    for (const std::size_t face : open) {
      Bounds box;
      for (const Point& point : outline(face).x) box.add(point);
      items.push_back({box.widened(gap(face)), face});
    }
    const BoxTree tree(std::move(items));
    for (const std::size_t face : open) {
      const FaceOutline own = outline(face);
      tree.for_each_at(own.centroid(), [&](std::size_t other) {
        if (other / 6 == face / 6 || (is_named(face) && is_named(other)) ||
            !outline(other).touches(own, std::min(gap(face), gap(other))))
          return;
        file_.refuse(
            fmt::format("the mesh is not conforming: {} touches element {} without sharing its "
                        "vertices. Remove hanging nodes and merge the blocks (Coherence in Gmsh), "
                        "or name both sides if they are a boundary",
                        describe(face), file_.tags[other / 6]));
      });
    }
  }

  const HexFile& file_;
  std::vector<int> partners_;  // of each face
  DisjointSets points_;
  HexJoints joints_;  // with the file's numbers for faces until the end
};

}  // namespace

HexJoints join_faces(const HexFile& file, const HexFileRequest& request) {
  return FaceJoiner(file).join_all(request);
}

}  // namespace tercet
