// Set-up and output that take only a rank's share of a large problem.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "apps/vms/deck/mesh_source.h"
#include "apps/vms/output/sorted_rows.h"
#include "common/mesh/tet/box_tet_mesh.h"
#include "common/mesh/tet/face_patch.h"
#include "common/reduce/host_sums.h"
#include "tests/apps/vms/commands.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

const std::array<std::string, 6> duct_sides{"wall", "wall", "wall", "wall", "inlet", "outlet"};

BoxTetMesh duct_of(std::array<Index, 3> cells, double length = 1) {
  return {cells, [=](Point at) { return Point{at[0], at[1], length * at[2]}; }, duct_sides};
}

std::map<Index, Triangle> triangles_near(const TetMesh& mesh, const std::string& face, int rank) {
  std::map<Index, Triangle> triangles;
  mesh.for_each_triangle(face, rank, [&](Index number, const Triangle& corners) {
    EXPECT_TRUE(triangles.empty() || triangles.rbegin()->first < number);
    triangles[number] = corners;
  });
  return triangles;
}

TEST(VmsScaling, ShowsARankExactlyTheTrianglesOfItsOwnSquares) {
  BoxTetMesh mesh = duct_of({10, 7, 9});
  const std::map<Index, Triangle> all = triangles_near(mesh, "wall", 0);
  ASSERT_EQ(all.size(), 4 * (10 + 7) * 9);
  EXPECT_EQ(all.rbegin()->first + 1, all.size());
  for (const int ranks : {5, 12, 100}) {
    mesh.split(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      const TetPart part(mesh, rank);
      const std::map<Index, Triangle> near = triangles_near(mesh, "wall", rank);
      EXPECT_TRUE(std::ranges::includes(all, near));
      const auto is_own = [&](Index node) { return part.local_node.contains(node); };
      for (const auto& [number, corners] : all)
        EXPECT_TRUE(near.contains(number) || std::ranges::none_of(corners, is_own)) << number;
    }
  }
}

TEST(VmsScaling, SharesABoxEvenlyAmongAnyRanks) {
  BoxTetMesh mesh = duct_of({55, 40, 31});
  for (const int ranks : {2, 7, 64}) {
    mesh.split(ranks);
    Index all = 0;
    std::vector<Tetrahedron> elements;
    for (int rank = 0; rank < ranks; ++rank) {
      Index own = 0;
      for (const Index block : mesh.blocks_of(rank)) {
        ASSERT_EQ(mesh.owner(block), rank);
        mesh.block_elements(block, elements);
        own += std::ssize(elements);
      }
      EXPECT_LE(own, mesh.largest_part(ranks));
      all += own;
    }
    EXPECT_EQ(all, mesh.element_count());
    EXPECT_LT(mesh.largest_part(ranks), mesh.element_count() / ranks + 2000);
  }
}

TEST(VmsScaling, GivesARankTheSameShareUnderWeakScaling) {
  for (const Index side : {2, 8, 128}) {
    const auto ranks = static_cast<int>(side * side * side);
    BoxTetMesh mesh = duct_of({24 * side, 24 * side, 24 * side});
    mesh.split(ranks);
    EXPECT_EQ(mesh.blocks_of(ranks / 3).size(), 8 * 8 * 12);
    EXPECT_EQ(triangles_near(mesh, "inlet", 0).size(), 2 * 25 * 25);
    EXPECT_EQ(triangles_near(mesh, "wall", ranks - 1).size(), 4 * 25 * 25);
    EXPECT_EQ(triangles_near(mesh, "inlet", ranks - 1).size(), 0);
  }
}

TEST(VmsScaling, SumsOnTheHostExactly) {
  HostSums sums(3);
  for (const double term : {1e300, 0.1, -1e300, 0x1p-1074}) sums.add(0, term);
  for (const double term : {-1.0, -0x1p-53, -0x1p-53}) sums.add(2, term);
  EXPECT_THAT(std::move(sums).over_all_ranks(world()),
              ::testing::ElementsAre(0.1, 0, -1 - 0x1p-52));
}

// A test below starts this on several ranks as well.
TEST(VmsScaling, SortsRowsIntoEqualShares) {
  constexpr Index count = 6000;
  const auto key = [](Index k) { return static_cast<double>(k * k * k - 50); };
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(1));
  std::vector<double> rows, expected;
  for (const Index k : order) {
    if (k / 7 % world().size() == world().rank())
      rows.insert(rows.end(), {key(k), static_cast<double>(k)});
  }
  const Index share = count / world().size();
  for (Index k = share * world().rank(); k < share * (world().rank() + 1); ++k)
    expected.insert(expected.end(), {key(k), static_cast<double>(k)});
  EXPECT_EQ(tercet::vms::sorted_over_ranks(rows, 2, world()), expected);
}

TEST(HeavyVmsScaling, SizesAHugeBoxWithoutBuildingIt) {
  const Workspace here;
  const std::string check = program("tercet-vms") + "--check --for-ranks 4096 ";
  const Outcome fits =
      here.run(check + "--device-memory 80 " + cube(16 * 360), Spawn::to_measure_memory);
  EXPECT_EQ(fits.status, 0) << fits.err;
  EXPECT_THAT(fits.out, ::testing::HasSubstr("1146617856000 tetrahedra"));
  EXPECT_THAT(fits.out, ::testing::HasSubstr("needs 65.960 GiB on its device"));
  EXPECT_LT(fits.peak_bytes, 100e6);
  here.expect_failure(check + "--device-memory 80 " + cube(16 * 400), 2, "on each rank's GPU");
  here.expect_no_warning(check + "--device-memory 140 " + cube(16 * 400));
  here.expect_failure(check + cube(16 * 450), 2,
                      "at most 500000000 tetrahedra, and on 4096 ranks one would have 54675");
}

TEST(VmsScaling, AdvisesIndexingALargeGmshFileOnManyRanks) {
  using tercet::vms::advice_on_reading;
  tercet::vms::Config config{.mesh_file = "in/aorta.msh", .is_mesh_read_whole = true};
  EXPECT_THAT(advice_on_reading(config, 1'000'000, 4).value_or(""),
              ::testing::HasSubstr("run tercet-vms-mesh in/aorta.msh in/aorta.tets once"));
  EXPECT_FALSE(advice_on_reading(config, 999'999, 512));
  EXPECT_FALSE(advice_on_reading(config, 1'000'000, 3));
  config.is_mesh_read_whole = false;
  EXPECT_FALSE(advice_on_reading(config, 1'000'000, 4));
}

constexpr std::array<Index, 3> wide_cells{26, 24, 2};

constexpr const char* wide_duct = R"(
  time = {steps = 2, ramp = 0}
  boundary.inlet = {type = "inflow", flow_rate = 1}
  boundary.outlet = {type = "outflow"}
  boundary.wall.type = "wall"
  probe.inlet = {from = [0.5, 0.5, 0], to = [1, 0.5, 0], points = 3}
)";

std::string wide_box() {
  return fmt::format("--set mesh.cells=[{},{},{}] ", wide_cells[0], wide_cells[1], wide_cells[2]);
}

std::string as_msh(const BoxTetMesh& mesh) {
  std::string text =
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n3\n2 1 \"inlet\"\n2 2 \"outlet\"\n"
      "2 3 \"wall\"\n$EndPhysicalNames\n";
  text += fmt::format("$Nodes\n{}\n", mesh.node_count());
  for (Index node = 0; node < mesh.node_count(); ++node) {
    const Point x = mesh.position(node);
    text += fmt::format("{} {} {} {}\n", node + 1, x[0], x[1], x[2]);
  }
  std::string lines;
  Index count = 0;
  const auto add = [&](const std::string& kind, const auto& nodes) {
    lines += std::to_string(++count) + kind;
    for (const Index node : nodes) lines += ' ' + std::to_string(node + 1);
    lines += '\n';
  };
  for (int group = 1; const char* face : {"inlet", "outlet", "wall"}) {
    const std::string kind = fmt::format(" 2 2 {0} {0}", group++);
    mesh.for_each_triangle(face, 0, [&](Index /*number*/, const Triangle& at) { add(kind, at); });
  }
  std::vector<Tetrahedron> elements;
  for (const Index block : mesh.blocks_of(0)) {
    mesh.block_elements(block, elements);
    for (const Tetrahedron& element : elements) add(" 4 2 4 4", element);
  }
  return text + fmt::format("$EndNodes\n$Elements\n{}\n{}$EndElements\n", count, lines);
}

// The series for a square duct gives 2.096256 times the mean speed on the axis, and 1.631416 half
// way to the middle of a wall. The mesh is off by about 4/130^2.
TEST(HeavyVmsScaling, GivesALargeInletTheDevelopedFlow) {
  const Workspace here;
  here.write("deck.toml", wide_duct);
  const FlatJson report = here.report_of(vms() + "deck.toml --set mesh.cells=[130,128,2]");
  EXPECT_NEAR(report.result("faces.inlet.flow_rate"), -1, 1e-14);
  using ::testing::DoubleNear;
  EXPECT_THAT(here.table("probe_inlet.csv")["u_z"],
              ::testing::ElementsAre(DoubleNear(2.096256, 5e-4), DoubleNear(1.631416, 5e-4), 0));
}

class HeavyVmsScalingMpi : public MpiTest {};

TEST_F(HeavyVmsScalingMpi, SortsRowsIntoEqualShares) {
  const Outcome outcome = here.run(mpirun(3) + program("tercet-tests") +
                                   "--gtest_filter=VmsScaling.SortsRowsIntoEqualShares");
  EXPECT_EQ(outcome.status, 0) << outcome.out;
}

// Its walls also fill more than one rank's share of wall_shear.csv.
TEST_F(HeavyVmsScalingMpi, GivesAnInletTheSameBitsOnAnyRankCount) {
  here.write("deck.toml", wide_duct);
  expect_same_on({2, 3, 4, 5}, vms() + "deck.toml " + wide_box() +
                                   R"(--set 'mesh.map=["x+0.1*y*y","y+0.2*x*y","z+0.1*x*x"]' )");
  here.write("deck.toml", R"(
    mesh = {cells = [26, 24, 2], sides = ["a", "a", "b", "b", "wall", "wall"]}
    time.steps = 2
    boundary.a = {type = "velocity", velocity = ["1 + y", 0, 0]}
    boundary.b.type = "outflow"
    boundary.wall.type = "wall"
    initial.velocity = ["x*y", "z", 0])");
  expect_same_on({5}, vms() + "deck.toml ");
}

// This duct is long, so some of the ranks that solve its inlet do not touch it.
TEST_F(HeavyVmsScalingMpi, SolvesTheInletOfAnIndexedMesh) {
  here.write("deck.toml", wide_duct);
  here.write("long.msh", as_msh(duct_of(wide_cells, 8)));
  ASSERT_EQ(here.run(program("tercet-vms-mesh") + "long.msh long.tets").status, 0);
  const std::string run = vms() + "deck.toml --set mesh.file=";
  const FlatJson expected = here.report_of(run + "long.msh");
  expect_same_answer(here.report_of(mpirun(3) + run + "long.tets"), expected);
}

}  // namespace
}  // namespace tercet::testing
