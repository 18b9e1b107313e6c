#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/base/files.h"
#include "tests/fuzz/readers.h"
#include "tests/support/program.h"
#include "tests/support/text.h"

namespace tercet::testing {
namespace {

// Two tetrahedra, one of them inverted, with sparse tags, an unused node and a stray point.
const std::string version_2 = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
2
2 1 "in let"
3 1 "fluid"
$EndPhysicalNames
$Nodes
6
10 0 0 0
7 1 0 0
30 0 1 0
4 0 0 1
5 1 1 1
99 5 5 5
$EndNodes
$Elements
9
1 15 2 0 1 10
2 2 2 1 1 10 7 30
3 2 2 2 2 10 7 4
4 2 2 2 2 10 30 4
5 2 2 2 2 5 7 30
6 2 2 2 2 5 7 4
7 2 2 2 2 5 30 4
8 4 2 1 1 10 7 30 4
9 4 2 1 1 5 7 30 4
$EndElements
)";

// The same, with a parametric block of nodes.
const std::string version_4 = R"($MeshFormat
4.1 0 8
$EndMeshFormat
$PhysicalNames
1
2 1 "in let"
$EndPhysicalNames
$Entities
0 0 2 1
8 0 0 0 1 1 0 1 1 0
9 0 0 0 1 1 1 1 2 0
1 0 0 0 1 1 1 1 1 2 8 -9
$EndEntities
$Nodes
2 5 4 30
2 8 1 2
10
7
0 0 0 0.5 0.5
1 0 0 0.5 0.5
3 1 0 3
30
4
5
0 1 0
0 0 1
1 1 1
$EndNodes
$Elements
3 8 2 9
2 8 2 1
2 10 7 30
2 9 2 5
3 10 7 4
4 10 30 4
5 5 7 30
6 5 7 4
7 5 30 4
3 1 4 2
8 10 7 30 4
9 5 7 30 4
$EndElements
)";

// Half a unit cube as a prism, with a pyramid of volume 1/3 on its side y = 0.
std::string prism_and_pyramid(const std::array<int, 7>& tags) {
  return fmt::format(R"($MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
7
{0} 0 0 0
{1} 1 0 0
{2} 0 1 0
{3} 0 0 1
{4} 1 0 1
{5} 0 1 1
{6} 0.5 -1 0.5
$EndNodes
$Elements
10
1 6 2 1 1 {0} {1} {2} {3} {4} {5}
2 7 2 1 1 {1} {0} {3} {4} {6}
3 2 2 1 1 {0} {1} {2}
4 2 2 1 1 {3} {4} {5}
5 3 2 1 1 {1} {2} {5} {4}
6 3 2 1 1 {2} {5} {3} {0}
7 2 2 1 1 {0} {1} {6}
8 2 2 1 1 {1} {4} {6}
9 2 2 1 1 {4} {3} {6}
10 2 2 1 1 {3} {0} {6}
$EndElements
)",
                     tags[0], tags[1], tags[2], tags[3], tags[4], tags[5], tags[6]);
}

double volume_of(const StoredTetMesh& mesh) {
  const TetPart part(mesh, 0);
  double volume = 0;
  part.for_each_element([&](std::size_t /*block*/, const auto& nodes) {
    volume += signed_volume(part.positions_of(nodes));
  });
  return volume;
}

Point area_of(const StoredTetMesh& mesh, const std::string& face) {
  Point area{};
  mesh.for_each_triangle(face, 0, [&](Index /*number*/, const Triangle& corners) {
    area = area + area_vector(mesh.positions(corners));
  });
  return area;
}

StoredTetMesh read(const std::string& text) { return StoredTetMesh(parse_msh(text, "m.msh")); }

std::string pipe(const std::string& name) {
  return read_file(data_folder() / "inputs/vms" / name, 1 << 20);
}

void expect_refused(const std::string& text, const char* message) {
  EXPECT_THAT([&] { read(text); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
}

TEST(Msh, OrientsElementsAndFacesAndDropsWhatIsUnused) {
  const std::string repeated = replaced(replaced(version_2, "$Elements\n9", "$Elements\n10"),
                                        "$EndElements", "10 4 2 3 1 7 10 30 4\n$EndElements");
  for (const std::string& text :
       {version_2, version_4, repeated, replaced(version_2, "2.2 0 8", "2 0 8"),
        replaced(version_2, "2.2 0 8", "2.000000 0 8"), replaced(version_4, "\n", "\r\n"),
        "\xef\xbb\xbf" + version_2 + "$NodeData\n1 2 3\n$EndNodeData"}) {
    const StoredTetMesh mesh = read(text);
    const TetPart part(mesh, 0);
    EXPECT_THAT(part.node_numbers, ::testing::UnorderedElementsAre(10, 7, 30, 4, 5));
    EXPECT_DOUBLE_EQ(volume_of(mesh), 0.5);
    EXPECT_THAT(mesh.face_names(), ::testing::ElementsAre("2", "in let"));
    EXPECT_EQ(area_of(mesh, "in let"), (Point{0, 0, -0.5}));
    EXPECT_EQ(area_of(mesh, "2"), (Point{0, 0, 0.5}));
  }
}

// Cuts that disagreed would leave triangles in no named face, which is refused.
TEST(Msh, SplitsPrismsAndPyramidsAlikeInEveryNumbering) {
  std::array tags{1, 2, 3, 4, 5, 6, 7};
  do {
    const StoredTetMesh mesh = read(prism_and_pyramid(tags));
    ASSERT_EQ(mesh.element_count(), 5);
    ASSERT_NEAR(volume_of(mesh), 5.0 / 6, 1e-15);
  } while (std::next_permutation(tags.begin(), tags.end() - 1));
}

TEST(Msh, SplitsABoundaryLayerFromGmsh) {
  const StoredTetMesh mesh = read(pipe("pipe_layers.msh"));
  const double polygon = 4 * std::sin(std::numbers::pi / 16);  // of 32 sides and radius 0.5
  EXPECT_NEAR(volume_of(mesh), polygon, 1e-12);
  EXPECT_NEAR(area_of(mesh, "inlet")[2], -polygon, 1e-12);
  EXPECT_NEAR(area_of(mesh, "outlet")[2], polygon, 1e-12);
}

TEST(Msh, RefusesAPrismThatCannotBeSplit) {
  for (const char* corner : {"6 0 1 0", "6 0 1 -0.5"}) {
    expect_refused(replaced(prism_and_pyramid({1, 2, 3, 4, 5, 6, 7}), "6 0 1 1", corner),
                   "m.msh:16: prism 1 at (1, 0, 0) is too flat or twisted");
  }
}

TEST(Msh, SaysWhatIsWrongAndWhere) {
  const auto edit = [](const char* from, const char* to) { return replaced(version_2, from, to); };
  expect_refused(edit("2.2 0 8", "3 0 8"), "m.msh:2: MSH version '3' is not supported");
  expect_refused(edit("\n", "\r"), "carriage return");
  expect_refused("\xff\xfe$", "UTF-16");
  expect_refused(edit("9 4 2", "9 11 2"), "m.msh:28: the mesh has quadratic elements");
  expect_refused(edit("9 4 2", "9 13 2"), "gmsh -3 -order 1");
  expect_refused(edit("9 4 2", "9 5 2"), "m.msh:28: the mesh has hexahedra");
  expect_refused(edit("9 4 2", "9 5 2"), "without recombining");
  expect_refused(edit("5 1 1 1\n", "5 0.5 0.5 0\n"),
                 "m.msh:28: element 9 at (0.5, 0.5, 0) is degenerate");
  expect_refused(edit("5 1 1 1\n", "5 0.1 0.1 0.1\n"), "tetrahedra overlap");
  expect_refused(edit("$Nodes\n6", "$Nodes\n4000000000"),
                 "m.msh:10: a header counts 4000000000 nodes");
  expect_refused(edit("$Nodes\n6", "$Nodes\n5"), "holds more than its header counts");
  expect_refused(edit("99 5 5 5", "4 5 5 5"), "m.msh:16: node 4 is given twice");
  expect_refused(edit("1 5 7 30 4", "1 6 7 30 4"), "element 9 uses node 6, which the file lacks");
  expect_refused(edit("7 2 2 2 2", "7 2 2 0 2"), "no named face holds 1 triangle");
  expect_refused(replaced(edit(" 2 2 2 2 ", " 2 2 0 2 "), "2 2 2 1", "2 2 2 0"), "-save_all");
  expect_refused(replaced(edit("$Elements\n9", "$Elements\n7"),
                          "8 4 2 1 1 10 7 30 4\n9 4 2 1 1 5 7 30 4\n", ""),
                 "add a Physical Volume");
  expect_refused("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer");
}

TEST(Msh, RefusesAFileThatIsCutAnywhere) {
  for (const std::string& whole : {version_2, version_4, pipe("pipe_v41_binary.msh")}) {
    for (std::size_t size = 0; size + 1 < whole.size(); size += 1 + whole.size() / 1000 * 40) {
      EXPECT_THROW(read(whole.substr(0, size)), InputError) << size;
    }
  }
  expect_refused(pipe("pipe_v41_binary.msh").substr(0, 100'000), "truncated");
}

TEST(Msh, SurvivesDamage) {
  EXPECT_TRUE(rc::check([] {
    for (const std::string& text : {version_2, version_4, prism_and_pyramid({1, 2, 3, 4, 5, 6, 7})})
      RC_ASSERT(survives_mesh(with_random_damage(text)));
  }));
}

}  // namespace
}  // namespace tercet::testing
