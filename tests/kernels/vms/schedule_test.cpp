// Every device's schedules must sum in the order of a single run on the cpu backend.
#include <algorithm>
#include <numbers>
#include <numeric>
#include <random>

#include "apps/vms/passes/stepper.h"
#include "common/base/files.h"
#include "common/mesh/tet/box_tet_mesh.h"
#include "common/mesh/tet/stored_tet_mesh.h"
#include "common/mesh/tet/tet_topology.h"
#include "tests/support/devices.h"

namespace tercet::vms {
namespace {

TetPart part_of(MeshFile file) {
  StoredTetMesh mesh(std::move(file));
  mesh.distribute(testing::world());
  return {mesh, 0};
}

TetPart pipe_part() {
  const auto path = testing::data_folder() / "inputs/vms/pipe_v41_binary.msh";
  return part_of(parse_msh(read_file(path, 1 << 20), "pipe"));
}

TetPart part_with_one_face(MeshFile file) {
  MeshFile cleaned = file;
  clean_tetrahedra(cleaned);
  for (const auto& [sorted, triangle] : boundary_of(cleaned)) file.faces["all"].push_back(triangle);
  return part_of(std::move(file));
}

// No two elements share a node, so every fan is one element.
TetPart loose_part() {
  MeshFile file{.name = "loose"};
  for (int k = 0; k < 4 * 131; k += 4) {
    const double x = k;
    file.positions.insert(file.positions.end(), {{x, 0, 0}, {x + 1, 0, 0}, {x, 1, 0}, {x, 0, 1}});
    file.node_tags.insert(file.node_tags.end(), {k, k + 1, k + 2, k + 3});
    file.tetrahedra.push_back({k, k + 1, k + 2, k + 3});
  }
  return part_with_one_face(std::move(file));
}

// All elements lie round one edge, so its two nodes are in every fan. The last fans are shorter.
TetPart wheel_part() {
  constexpr int spokes = 6 * 70 + 5;
  MeshFile file{.name = "wheel", .positions = {{0, 0, 0}, {0, 0, 1}}};
  for (int k = 0; k < spokes; ++k) {
    const double angle = 2 * std::numbers::pi * k / spokes;
    file.positions.push_back({std::cos(angle), std::sin(angle), 0.5});
    file.tetrahedra.push_back({0, 1, 2 + k, 2 + (k + 1) % spokes});
  }
  file.node_tags.resize(file.positions.size());
  std::iota(file.node_tags.begin(), file.node_tags.end(), 0);
  return part_with_one_face(std::move(file));
}

// The state of each of so many samples after two steps from random data. The even ones have a
// force.
std::vector<std::vector<double>> stepped_samples(const TetPart& part, Device& device,
                                                 const Config& config, int first, int count) {
  BoundaryTerms no_terms;
  for (std::size_t node = 0; node < part.node_count(); ++node) no_terms.faces.end_key();
  const std::unique_ptr<Stepper> stepper =
      make_stepper(part, no_terms, config, count, device, testing::world());
  for (int member = 0; member < count; ++member) {
    const int sample = first + member;
    std::mt19937 random(static_cast<unsigned>(sample));
    std::vector<double> values(STATE_SIZE * part.node_count());
    std::ranges::generate(values, [&] { return std::uniform_real_distribution(-1.0)(random); });
    Stepper::write(stepper->states, member, values);
    std::ranges::reverse(values);
    if (sample % 2 == 0) stepper->set_force(member, values);
    stepper->set_fluid(member, 0.01 * (sample + 1), 10);
  }
  stepper->node_pass(0);
  for (int step = 0; step < 2; ++step) {
    stepper->element_pass(1e-4);
    stepper->node_pass(1e-4);
  }
  std::vector<std::vector<double>> states(static_cast<std::size_t>(count));
  for (int member = 0; std::vector<double> & state : states) state = stepper->state(member++);
  return states;
}

class VmsSchedules : public testing::DeviceTest {
 protected:
  // A CPU takes the members of the larger batch in Packs, of which the last is not full.
  void expect_plain_bits(const TetPart& part, Precision precision) {
    const std::unique_ptr<Device> cpu = testing::open_cpu();
    const Config plain{.schedule = Schedule::plain, .precision = precision};
    const Config tuned{.precision = precision};
    const int most = device().shape().many_lanes ? 2 : precision == Precision::in_single ? 15 : 7;
    const auto expected = [&](int sample) {
      return stepped_samples(part, *cpu, plain, sample, 1)[0];
    };
    for (const int members : {1, most}) {
      for (int sample = 0; const auto& state : stepped_samples(part, device(), tuned, 0, members))
        EXPECT_EQ(state, expected(sample++)) << members;
    }
    EXPECT_EQ(stepped_samples(part, device(), plain, 1, 1).front(), expected(1));
  }
};
TERCET_ON_EVERY_DEVICE(VmsSchedules);

TEST_P(VmsSchedules, KeepTheBitsOnAnUnstructuredMesh) {
  expect_plain_bits(pipe_part(), Precision::in_double);
}

TEST_P(VmsSchedules, KeepTheBitsInFloats) { expect_plain_bits(pipe_part(), Precision::in_single); }

TEST_P(VmsSchedules, KeepTheBitsWhereNoNodeIsShared) {
  expect_plain_bits(loose_part(), Precision::in_double);
}

TEST_P(VmsSchedules, KeepTheBitsWhereAllFansShareAnEdge) {
  expect_plain_bits(wheel_part(), Precision::in_double);
}

// Returns the mean length.
double expect_fans_to_cover(const TetPart& part) {
  double fans = 0;
  for (const TetTile& tile : part.tiles) {
    std::vector<int> uses(tile.elements.size());
    for (const Fan& fan : tile.fans) {
      for (std::size_t k = 0; k < fan.length; ++k) {
        ++uses.at(fan.elements[k]);
        EXPECT_TRUE(std::ranges::is_permutation(fan.element(k), tile.elements[fan.elements[k]]));
        EXPECT_GT(signed_volume(part.positions_of(tile.nodes_of(fan.element(k)))), 0);
      }
    }
    EXPECT_EQ(uses, std::vector(uses.size(), 1));
    EXPECT_TRUE(std::ranges::is_sorted(tile.fans, std::greater(), &Fan::length));
    fans += static_cast<double>(tile.fans.size());
  }
  return static_cast<double>(part.mesh_element_count) / fans;
}

TEST(VmsFans, HoldEachElementOnceAndAreLong) {
  EXPECT_EQ(expect_fans_to_cover(loose_part()), 1);
  EXPECT_GT(expect_fans_to_cover(wheel_part()), 5.9);
  EXPECT_GT(expect_fans_to_cover(pipe_part()), 3.3);
  EXPECT_EQ(expect_fans_to_cover({BoxTetMesh({13, 8, 9}, [](Point at) { return at; }, {}), 0}), 6);
}

}  // namespace
}  // namespace tercet::vms
