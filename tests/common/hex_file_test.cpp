// Meshes of hexahedra from Nek's .re2 files and Gmsh's .msh files.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <map>
#include <numbers>
#include <set>

#include "common/base/files.h"
#include "tests/fuzz/readers.h"
#include "tests/support/program.h"
#include "tests/support/re2_writer.h"
#include "tests/support/text.h"

namespace tercet::testing {
namespace {
namespace hex_file {  // the build unites the tests' sources

using ::testing::ElementsAre;
using FaceCounts = std::map<std::string, int>;

constexpr std::array class_nodes{-1.0, -1.0 / 3, 1.0 / 3, 1.0};
constexpr std::array site_nodes{-1.0, 0.0, 1.0};

StoredHexMesh stored(const std::string& bytes, const HexFileRequest& request = {}) {
  return {bytes, "m", request};
}

HexMesh whole(const std::string& bytes, const HexFileRequest& request = {}) {
  return stored(bytes, request).part(0, 1);
}

void expect_bad(const std::string& bytes, const std::string& message,
                const HexFileRequest& request = {}) {
  EXPECT_THAT([&] { stored(bytes, request); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
}

std::string sector(const std::string& form) {
  return read_file(data_folder() / "reference_outputs/meshes" / ("sector_" + form + ".msh"),
                   1 << 20);
}

// Sums J over the three Gauss points of each direction, which is exact for quadratic elements.
double volume_of(const HexMesh& mesh) {
  constexpr double step = 1e-5;  // of the central differences, which are then good to 1e-9
  constexpr std::array weights{5.0 / 9, 8.0 / 9, 5.0 / 9};
  std::vector<double> nodes{-1};
  for (const double at : {-std::sqrt(0.6), 0.0, std::sqrt(0.6)}) {
    nodes.insert(nodes.end(), {at - step, at, at + step});
  }
  nodes.push_back(1);
  const std::size_t n = nodes.size();
  double volume = 0;
  for (const HexElement& element : mesh.elements) {
    const std::vector<Point> x = mesh.positions(element.number, nodes);
    for (std::size_t point = 0; point < 27; ++point) {
      const std::size_t i = point % 3, j = point / 3 % 3, k = point / 9;
      const std::size_t at = 2 + 3 * i + n * (2 + 3 * j) + n * n * (2 + 3 * k);
      const auto slope = [&](std::size_t by) { return 0.5 / step * (x[at + by] - x[at - by]); };
      volume += weights[i] * weights[j] * weights[k] * dot(cross(slope(1), slope(n)), slope(n * n));
    }
  }
  return volume;
}

FaceCounts face_counts(const HexMesh& mesh) {
  FaceCounts counts;
  for (const HexElement& element : mesh.elements) {
    for (const int face : element.faces) {
      if (face != HexElement::inner_face)
        ++counts[mesh.face_names.at(static_cast<std::size_t>(face))];
    }
  }
  return counts;
}

// The test fails unless the points of each class coincide, but for the periods (0 for none).
std::size_t checked_class_count(const HexMesh& mesh, Point periods = {}) {
  std::map<Index, Point> first_of;
  double worst = 0;
  for (const HexElement& element : mesh.elements) {
    const std::vector<Point> x = mesh.positions(element.number, class_nodes);
    for (std::size_t point = 0; point < x.size(); ++point) {
      Point gap = x[point] - first_of.try_emplace(element.classes[point], x[point]).first->second;
      for (std::size_t d = 0; d < 3; ++d) {
        if (periods[d] > 0) gap[d] = std::remainder(gap[d], periods[d]);
      }
      worst = std::max(worst, norm(gap));
    }
  }
  EXPECT_LT(worst, 1e-7);  // Gmsh places the nodes of a circle to 1e-8
  return first_of.size();
}

Re2Mesh walled(std::array<int, 3> counts, Point upper = {1, 1, 1}) {
  return re2_box(counts, upper, {"W", "W", "W", "W", "W", "W"});
}

Re2Mesh channel() { return re2_box({3, 2, 2}, {3, 1, 2}, {"v", "O", "W", "SYM", "P", "P"}); }

// A quarter of the ring between radii 1 and 2, of height 1, in two elements with arcs.
Re2Mesh ring() {
  Re2Mesh mesh = re2_box({1, 2, 1}, {1, std::numbers::pi / 2, 1}, {"W", "W", "v", "O", "P", "P"});
  for (Re2Element& element : mesh.elements) {
    for (Point& x : element.corners)
      x = {(1 + x[0]) * std::cos(x[1]), (1 + x[0]) * std::sin(x[1]), x[2]};
    element.curves = {{2, 'C', {2}}, {4, 'C', {-1}}, {6, 'C', {2}}, {8, 'C', {-1}}};
  }
  return mesh;
}

Re2Mesh plane_ring() {
  Re2Mesh mesh = ring();
  mesh.dimension = 2;
  for (Re2Element& element : mesh.elements) element.curves.resize(2);
  return mesh;
}

// The part of the shell between radii 1 and 2 that lies over a cube's top, in four elements.
Re2Mesh shell() {
  Re2Mesh mesh = re2_box({2, 2, 1}, {2, 2, 1}, {"v", "v", "v", "v", "W", "O"});
  for (Re2Element& element : mesh.elements) {
    for (Point& x : element.corners) {
      const Point ray{x[0] - 1, x[1] - 1, 1};
      x = (1 + x[2]) / norm(ray) * ray;
    }
    element.curves = {{5, 's', {0, 0, 0, 1}}, {6, 's', {0, 0, 0, 2}}};
  }
  return mesh;
}

TEST(Re2, ReadsEveryVersionInBothByteOrders) {
  const std::string checksum = stored(re2_bytes(channel())).checksum();
  for (const int version : {1, 2, 3, 4}) {
    for (const bool is_swapped : {false, true}) {
      const StoredHexMesh mesh = stored(re2_bytes(channel(), {version, is_swapped}));
      EXPECT_EQ(mesh.checksum(), checksum) << version;
      EXPECT_TRUE(mesh.is_nek_file());
      EXPECT_FALSE(mesh.is_plane());
    }
  }
  const HexMesh mesh = whole(re2_bytes(channel()));
  EXPECT_NEAR(volume_of(mesh), 6, 1e-8);
  EXPECT_THAT(mesh.face_names, ElementsAre("O", "SYM", "W", "v"));
  EXPECT_THAT(mesh.elements[0].faces, ElementsAre(3, -1, 2, -1, -1, -1));
  EXPECT_EQ(checked_class_count(mesh, {0, 0, 2}), 10 * 7 * 6);
}

TEST(Re2, ChecksumSeesShapesAndNames) {
  Re2Mesh curved = channel();
  curved.elements[0].curves = {{1, 'm', {0.5, -0.1, 0}}};
  Re2Mesh renamed = channel();
  renamed.elements[0].velocity[0].code = "SYM";
  std::set<std::string> sums;
  for (const Re2Mesh& mesh : {channel(), curved, renamed})
    sums.insert(stored(re2_bytes(mesh)).checksum());
  EXPECT_EQ(sums.size(), 3);
}

TEST(Re2, JoinsTurnedShuffledAndMirroredElements) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const HexMesh mesh = whole(re2_bytes(turned_and_shuffled(channel(), seed, true)));
    EXPECT_NEAR(volume_of(mesh), 6, 1e-8);
    EXPECT_EQ(checked_class_count(mesh, {0, 0, 2}), 10 * 7 * 6);
    for (const HexElement& element : mesh.elements) {
      const std::vector<Point> x = mesh.positions(element.number, site_nodes);
      constexpr std::array<std::size_t, 6> centres{12, 14, 10, 16, 4, 22};
      for (std::size_t face = 0; face < 6; ++face) {
        const Point at = x[centres[face]];
        const int name = at[0] == 3 ? 0 : at[1] == 1 ? 1 : at[1] == 0 ? 2 : at[0] == 0 ? 3 : -1;
        EXPECT_EQ(element.faces[face], name);
      }
    }
  }
}

TEST(Re2, JoinsPeriodsOfOneAndTwoElements) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    for (const int n : {1, 2}) {
      const Re2Mesh box = re2_box({n, 2, 1}, {1, 2, 3}, {"P", "P", "P", "P", "P", "P"});
      const HexMesh mesh = whole(re2_bytes(turned_and_shuffled(box, seed, true)));
      EXPECT_EQ(checked_class_count(mesh, {1, 2, 3}), 27 * 2 * n);
      EXPECT_TRUE(mesh.face_names.empty());
    }
  }
}

TEST(Re2, BendsEachEdgeThroughItsMidpoint) {
  constexpr std::array<std::size_t, 12> sites{1, 5, 7, 3, 19, 23, 25, 21, 9, 11, 17, 15};
  const std::vector<Point> straight = whole(re2_bytes(walled({1, 1, 1}))).positions(0, site_nodes);
  const Point bulge{0.02, 0.04, 0.08};
  for (int edge = 1; const std::size_t site : sites) {
    Re2Mesh cube = walled({1, 1, 1});
    const Point p = straight[site] + bulge;
    cube.elements[0].curves = {{edge++, 'm', {p[0], p[1], p[2]}}};
    const std::vector<Point> x = whole(re2_bytes(cube)).positions(0, site_nodes);
    EXPECT_LT(norm(x[site] - p), 1e-15);
    EXPECT_LT(norm(x[13] - straight[13] - 0.25 * bulge), 1e-15);  // it fades in two directions
  }
}

TEST(Re2, PutsArcsOnTheirCirclesIn2DAnd3D) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    for (const Re2Mesh& given : {ring(), plane_ring()}) {
      const StoredHexMesh file =
          stored(re2_bytes(turned_and_shuffled(given, seed, true)), {.depth = 3});
      EXPECT_EQ(file.is_plane(), given.dimension == 2);
      const HexMesh mesh = file.part(0, 1);
      const double height = file.is_plane() ? 3 : 1;
      EXPECT_NEAR(volume_of(mesh), 0.75 * std::numbers::pi * height, 1e-8);
      EXPECT_EQ(checked_class_count(mesh, {0, 0, height}), 4 * 7 * 3);
      for (const Point x : mesh.positions(0, class_nodes)) {
        EXPECT_NEAR(std::remainder(std::hypot(x[0], x[1]), 1.0 / 3), 0, 1e-14);
      }
    }
  }
}

TEST(Re2, PutsFacesOnTheirSpheres) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const HexMesh mesh = whole(re2_bytes(turned_and_shuffled(shell(), seed, true)));
    EXPECT_NEAR(volume_of(mesh), 14 * std::numbers::pi / 9, 1e-4);  // the quadrature's error
    EXPECT_EQ(checked_class_count(mesh), 7 * 7 * 4);
    for (const Point x : mesh.positions(0, class_nodes)) {
      EXPECT_NEAR(std::remainder(norm(x), 1.0 / 3), 0, 1e-14);
    }
  }
}

TEST(Re2, NamesFacesAndDropsSolidsOnlyIfAsked) {
  Re2Mesh pair = walled({2, 1, 1});
  pair.solid_count = 1;
  pair.elements[0].velocity = {
      {{"W"}, {"W"}, {"MSH", {0, 0, 0, 0, 7}}, {"EXO", {0, 0, 0, 0, 12}}, {"v", {0, 0, 0, 0, 1}}}};
  pair.elements[0].scalar = {{{"t"}, {"E"}, {"t"}, {}, {"I"}}};
  pair.elements[1].scalar[1].code = "f";
  const std::string bytes = re2_bytes(pair);
  expect_bad(bytes, "1 of its elements are solid");
  EXPECT_EQ(stored(bytes, {.drops_solids = true}).element_count(), 1);
  EXPECT_EQ(face_counts(whole(bytes, {.drops_solids = true})),
            (FaceCounts{{"12", 1}, {"7", 1}, {"W", 2}, {"unnamed", 1}, {"v", 1}}));
  const StoredHexMesh heated = stored(bytes, {.has_scalar = true, .drops_solids = true});
  EXPECT_THAT(heated.face_names(), ElementsAre("12", "7", "W", "W_t", "unnamed", "v_I"));
  EXPECT_EQ(heated.scalar_code("7"), "t");
}

TEST(Re2, DropsNoCodeOfTheScalar) {
  Re2Mesh mesh = channel();
  mesh.elements[0].scalar[1].code = "t";
  EXPECT_THAT(stored(re2_bytes(mesh), {.has_scalar = true}).face_names(),
              ::testing::Contains("E_t"));
  mesh.elements[0].scalar[4].code = "t";
  expect_bad(re2_bytes(mesh), "periodic for only one", {.has_scalar = true});
}

TEST(HexFiles, AreNotCutAtAnInteriorFace) {
  Re2Mesh pair = walled({2, 1, 1}, {2, 1, 1});
  pair.elements[0].velocity[1].code = "in";
  EXPECT_EQ(checked_class_count(whole(re2_bytes(pair), {.interior = {"in"}})), 7 * 4 * 4);
  expect_bad(re2_bytes(pair), "'W' cannot be interior", {.interior = {"W"}});
}

// As Nek5000's tools/cgns2nek writes them.
TEST(Re2, NamesFacesOfCgnsByTheirNumbers) {
  Re2Mesh cube = walled({1, 1, 1});
  for (double side = 0; auto& face : cube.elements[0].velocity)
    face = {"CGN", {0, 0, 0, 0, std::min(++side, 3.0)}};
  EXPECT_EQ(face_counts(whole(re2_bytes(cube))), (FaceCounts{{"1", 1}, {"2", 1}, {"3", 4}}));
}

TEST(Re2, MergesCloseCornersAndKeepsNamedSheetsApart) {
  Re2Mesh pair = walled({2, 1, 1}, {2, 1, 1});
  pair.elements[1].corners[0][1] += 0.009;
  EXPECT_EQ(whole(re2_bytes(pair)).elements[1].classes[0], 3);
  pair.elements[0].velocity[1].code = "W";
  const HexMesh mesh = whole(re2_bytes(pair));
  EXPECT_EQ(checked_class_count(mesh), 2 * 64);
  EXPECT_EQ(face_counts(mesh), (FaceCounts{{"W", 12}}));
}

TEST(Re2, SaysWhatIsWrongWithTheFile) {
  const std::string good = re2_bytes(channel());
  expect_bad("", "m: the file is empty");
  expect_bad("\x1f\x8b", "gunzip");
  expect_bad(" ****** PARAMETERS *****\n", "reatore2");
  expect_bad("solid", "neither a Gmsh .msh file");
  expect_bad(replaced(good, "#v002", "#v005"), "m: .re2 version '#v005' is not supported");
  expect_bad(replaced(good, "12  3", "12  4"), "a dimension of 2 or 3");
  expect_bad(replaced(good, "       12", "999999999"), "counts 999999999 elements, which the rest");
  expect_bad(std::string(good).replace(80, 4, "junk"), "6.54321");
  expect_bad(good.substr(0, good.size() - 1), "boundary records, which the rest of it cannot hold");
  constexpr std::size_t curve_count_at = 84 + 12 * 25 * 8;
  expect_bad(std::string(good).replace(curve_count_at, 8, "@@@@@@@B"), "curve records, which");
  for (std::size_t size = 0; size < good.size(); size += 7) {
    if (size == curve_count_at + 8) continue;  // a whole file, of no fields
    EXPECT_THROW(stored(good.substr(0, size)), InputError) << size;
  }
}

TEST(Re2, SaysWhichElementIsWrong) {
  const auto expect_edit_bad = [](const auto& edit, const std::string& message) {
    Re2Mesh mesh = channel();
    edit(mesh.elements[1]);
    expect_bad(re2_bytes(mesh), message);
  };
  const auto curve = [](Re2Curve given) { return [=](Re2Element& e) { e.curves = {given}; }; };
  const auto partner = [](double element, double face) {
    return [=](Re2Element& e) { e.velocity[4].p = {element, face}; };
  };
  expect_edit_bad([](Re2Element& e) { std::swap(e.corners[0], e.corners[1]); },
                  "m: element 2 at (1.5, 0.25, 0.5) is folded");
  expect_edit_bad([](Re2Element& e) { e.corners[0] = e.corners[1]; }, "folded or degenerate");
  expect_edit_bad([](Re2Element& e) { e.corners[3][1] = NAN; }, "element 2 has a coordinate");
  expect_edit_bad(curve({1, 'm', {1.5, 0.6, 0}}), "element 2 at (1.5, 0.25, 0.5) is folded");
  expect_edit_bad(curve({1, 'x'}), "element 2 has the curve 'x' on side 1, and only m, s and C");
  expect_edit_bad(curve({1, 'C', {0.4}}), "radius 0.4 is too small for a chord of 1");
  expect_edit_bad(curve({9, 'C', {5}}), "one of the edges 1 to 8");
  expect_edit_bad(curve({7, 's', {0, 0, 0, 1}}), "a sphere needs a face");
  expect_edit_bad(curve({13, 'm'}), "side 13 of element 2, which is out of range");
  expect_edit_bad(partner(13, 6), "face 6 of element 13, which the fluid lacks");
  expect_edit_bad(partner(1, 1), "whose code is 'W'");
  expect_edit_bad(partner(7, 6), "already has another partner");
  expect_edit_bad(partner(2, 5), "no translation puts the face of element 2");
}

TEST(Re2, RefusesAMeshThatIsNotConforming) {
  Re2Mesh hanging = re2_box({1, 2, 2}, {1, 1, 1}, {"W", "", "W", "W", "W", "W"});
  Re2Element large = re2_box({1, 1, 1}, {1, 1, 1}, {"", "W", "W", "W", "W", "W"}).elements[0];
  for (Point& x : large.corners) x[0] += 1;
  hanging.elements.push_back(large);
  expect_bad(re2_bytes(hanging), "touches element 5 without sharing its vertices");
  for (const auto& [count, message] : {std::pair{1, "overlaps element 2"}, {2, "element 1 at"}}) {
    Re2Mesh doubled = walled({count, 1, 1});
    doubled.elements.push_back(doubled.elements[0]);
    expect_bad(re2_bytes(doubled), message);
  }
}

TEST(HexFiles, JoinTheFacesThatADeckMakesPeriodic) {
  const std::string bytes = re2_bytes(
      turned_and_shuffled(re2_box({2, 3, 1}, {2, 3, 1}, {"a", "b", "c", "d", "W", "W"}), 1, true));
  const auto pair = [](const char* first, const char* second) {
    return HexFileRequest{.periodic = {{first, second, "deck:3"}}};
  };
  const StoredHexMesh mesh = stored(bytes, pair("b", "a"));
  EXPECT_THAT(mesh.face_names(), ElementsAre("W", "c", "d"));
  EXPECT_THAT(mesh.periodic_names(), ElementsAre("a", "b"));
  EXPECT_EQ(checked_class_count(mesh.part(0, 1), {2, 0, 0}), 6 * 10 * 4);
  expect_bad(bytes, "deck:3: m has no face named 'e'; it names 'W', 'a'", pair("a", "e"));
  expect_bad(bytes, "'a' and 'c' of m do not match: they have 3 and 2", pair("a", "c"));
  expect_bad(re2_bytes(ring()), "no translation puts", pair("v", "O"));
  EXPECT_EQ(stored(sector("hex8_22"), pair("high", "low")).checksum(),
            stored(sector("hex8_22")).checksum());
}

TEST(HexFiles, GiveEachRankItsElementsAndAllThatTouchThem) {
  const StoredHexMesh mesh = stored(re2_bytes(
      turned_and_shuffled(re2_box({8, 3, 2}, {8, 3, 2}, {"P", "P", "W", "W", "W", "W"}), 2)));
  const HexMesh all = mesh.part(0, 1);
  for (const int ranks : {2, 5, 50}) {
    std::map<Index, int> owners;
    int own_total = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const HexMesh part = mesh.part(rank, ranks);
      own_total += part.own_count;
      EXPECT_LE(part.own_count, 48 / ranks + 2);
      const auto own = std::span(part.elements).first(static_cast<std::size_t>(part.own_count));
      EXPECT_TRUE(std::ranges::is_sorted(own, {}, &HexElement::number));
      std::set<Index> classes;
      for (const HexElement& element : own) {
        EXPECT_EQ(element.rank, rank);
        classes.insert(element.classes.begin(), element.classes.end());
      }
      std::vector<Index> found;
      for (const HexElement& element : part.elements) {
        found.push_back(element.number);
        EXPECT_EQ(owners.try_emplace(element.number, element.rank).first->second, element.rank);
        EXPECT_EQ(element.classes, all.elements[static_cast<std::size_t>(element.number)].classes);
      }
      std::vector<Index> touching;
      for (const HexElement& element : all.elements) {
        if (std::ranges::any_of(element.classes,
                                [&](Index name) { return classes.contains(name); }))
          touching.push_back(element.number);
      }
      std::ranges::sort(found);
      EXPECT_EQ(found, touching);
    }
    EXPECT_EQ(own_total, 48);
  }
}

TEST(HexMsh, ReadsEveryKindOfElement) {
  // The sectors have angles of pi/4. A parabola adds 2/3 of its chord times its height.
  const double straight = 3 * std::sin(std::numbers::pi / 4);
  const double curved =
      straight + 8 * std::sin(std::numbers::pi / 8) * (1 - std::cos(std::numbers::pi / 8));
  for (const std::string form : {"hex8_22", "hex20_22_binary", "hex27_41", "hex27_41_binary"}) {
    const StoredHexMesh file = stored(sector(form));
    EXPECT_FALSE(file.is_nek_file() || file.is_plane());
    EXPECT_THAT(file.periodic_names(), ElementsAre("high", "low"));
    const HexMesh mesh = file.part(0, 1);
    EXPECT_NEAR(volume_of(mesh), form == "hex8_22" ? straight : curved, 1e-8) << form;
    EXPECT_EQ(checked_class_count(mesh, {0, 0, 1}), 4 * 7 * 6);
    EXPECT_EQ(face_counts(mesh), (FaceCounts{{"cuts", 4}, {"walls", 8}}));
    EXPECT_EQ(mesh.tag_of(0), 17);
  }
  for (const char* form : {"quad8_22", "quad9_41"}) {
    EXPECT_TRUE(stored(sector(form)).is_plane());
    const HexMesh mesh = whole(sector(form), {.depth = 0.5});
    EXPECT_NEAR(volume_of(mesh), curved / 2, 1e-8) << form;
    EXPECT_EQ(checked_class_count(mesh, {0, 0, 0.5}), 4 * 7 * 3);
    EXPECT_EQ(face_counts(mesh), (FaceCounts{{"cuts", 2}, {"walls", 4}}));
  }
}

TEST(HexMsh, InterpolatesAll27Nodes) {
  const auto shape = [](double r, double s, double t) {
    return Point{r + 0.1 * s * s * t * t, s + 0.1 * r * r * t, t + 0.1 * r * r * s * s * t * t};
  };
  // Gmsh's order, as the digits of r + 1, s + 1 and t + 1.
  constexpr std::array<std::string_view, 27> order{"000", "200", "220", "020", "002", "202", "222",
                                                   "022", "100", "010", "001", "210", "201", "120",
                                                   "221", "021", "102", "012", "212", "122", "110",
                                                   "101", "011", "211", "121", "112", "111"};
  std::string nodes;
  std::string element = "1 12 0";
  for (const std::string_view tag : order) {
    nodes += '1' + std::string(tag);
    for (const double x : shape(tag[0] - '1', tag[1] - '1', tag[2] - '1'))
      nodes += ' ' + std::to_string(x);
    nodes += '\n';
    element += " 1" + std::string(tag);
  }
  const HexMesh mesh = whole("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n27\n" + nodes +
                             "$EndNodes\n$Elements\n1\n" + element + "\n$EndElements\n");
  const std::vector<Point> x = mesh.positions(0, class_nodes);
  for (std::size_t point = 0; point < x.size(); ++point) {
    const Point exact =
        shape(class_nodes[point % 4], class_nodes[point / 4 % 4], class_nodes[point / 16]);
    EXPECT_LT(norm(x[point] - exact), 1e-14);
  }
  EXPECT_EQ(face_counts(mesh), (FaceCounts{{"unnamed", 6}}));
}

TEST(HexMsh, MirrorsLeftHandedElementsAndDropsRepeats) {
  const std::string text = sector("hex8_22");
  const std::string repeated =
      replaced(replaced(text, "$Elements\n20", "$Elements\n21"), "$EndElements",
               "21 5 2 6 1 1 2 9 10 13 14 17 18\n$EndElements");
  for (const std::string& same :
       {repeated, replaced(text, "1 2 9 10 13 14 17 18", "13 14 17 18 1 2 9 10"),
        "\xef\xbb\xbf" + replaced(text, "\n", "\r\n")}) {
    EXPECT_NEAR(volume_of(whole(same)), volume_of(whole(text)), 1e-8);
    EXPECT_EQ(checked_class_count(whole(same), {0, 0, 1}), 4 * 7 * 6);
  }
}

TEST(HexMsh, FindsPeriodicSurfacesWithoutGroupsByTheirNodes) {
  const std::string text = sector("unnamed_ends");
  expect_bad(text, "m: the periodic surfaces 1 and 26 have neither elements nor nodes");
  const HexMesh mesh =
      whole(replaced(text, "0\n$EndPeriodic", "6\n5 1\n6 2\n7 3\n8 4\n11 9\n12 10\n$EndPeriodic"));
  EXPECT_EQ(checked_class_count(mesh, {0, 0, 1}), 4 * 7 * 6);
}

TEST(HexMsh, JoinsPeriodicSurfacesByTheirNodesUnlessTheDeckBoundsThem) {
  const std::string text = sector("hex8_22");
  const std::string scaled = replaced(text, "1 1 0 0 0 1\n", "1 1000 0 0 0 1\n");
  EXPECT_EQ(stored(scaled).checksum(), stored(text).checksum());
  EXPECT_THAT(stored(text, {.bounding = {"low"}}).face_names(),
              ElementsAre("cuts", "high", "low", "walls"));
}

TEST(HexMsh, GivesAFaceTheNamesOfAllItsGroups) {
  EXPECT_THAT(stored(replaced(sector("hex8_22"), "17 2 9 17 14", "17 1 2 14 13")).face_names(),
              ::testing::Contains("cuts\nwalls"));
}

TEST(HexMsh, SaysWhatIsWrong) {
  const std::string text = sector("hex8_22");
  const auto edit = [&](const char* from, const char* to) { return replaced(text, from, to); };
  expect_bad(edit("Affine 1 0 0 0 0 1", "Affine 0 -1 0 0 1 0"), "1 and 26 differ by a rotation");
  expect_bad("$NOD\n4\n", "MSH version 1");
  expect_bad(edit("1 2 9 10 13", "2 1 9 10 13"), "m: element 17 at");
  expect_bad(edit("1 2 9 10 13", "1 2 9 10 99"), "element 17 uses node 99, which the file lacks");
  expect_bad(edit("17 5 2", "17 4 2"), "tetrahedra, such as element 17");
  expect_bad(edit("17 5 2", "17 92 2"), "only orders 1 and 2");
  expect_bad(edit("$Elements\n20", "$Elements\n4000000000"), "a header counts 4000000000 elements");
  const std::string binary = sector("hex27_41_binary");
  for (std::size_t size = 0; size + 1 < binary.size(); size += 97) {
    EXPECT_THROW(stored(binary.substr(0, size)), InputError) << size;
  }
}

TEST(HexFiles, SurviveDamage) {
  const std::vector<std::string> files{re2_bytes(ring()), re2_bytes(plane_ring(), {1, true}),
                                       re2_bytes(shell(), {4}), sector("hex8_22"),
                                       sector("quad9_41")};
  EXPECT_TRUE(rc::check([&] {
    for (const std::string& bytes : files)
      RC_ASSERT(survives_hexahedra(with_random_damage(bytes), "m"));
  }));
}

}  // namespace hex_file
}  // namespace
}  // namespace tercet::testing
