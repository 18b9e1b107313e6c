// Every device's schedules must sum in the order of a single run on the cpu backend.
#include <algorithm>
#include <random>

#include "apps/vms/passes/stepper.h"
#include "apps/vms/passes/sum_plan.h"
#include "common/base/files.h"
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

// No two elements share a node, so the first block has the most partials that any can.
TetPart loose_part() {
  MeshFile file{.name = "loose"};
  for (int k = 0; k < 4 * (BLOCK_ELEMENTS + 3); k += 4) {
    const double x = k;
    file.positions.insert(file.positions.end(), {{x, 0, 0}, {x + 1, 0, 0}, {x, 1, 0}, {x, 0, 1}});
    file.node_tags.insert(file.node_tags.end(), {k, k + 1, k + 2, k + 3});
    file.tetrahedra.push_back({k, k + 1, k + 2, k + 3});
  }
  return part_with_one_face(std::move(file));
}

// Pairs of elements share a face. Their apexes have the lowest tags, which puts the second of each
// pair half a block after the first, so that most sums span rounds.
TetPart paired_part() {
  constexpr int pairs = BLOCK_ELEMENTS / 2;
  MeshFile file{.name = "paired"};
  for (int pair = 0; pair < pairs; ++pair) {
    const double x = 2 * pair;
    const int k = 5 * pair;
    const int face = 2 * pairs + 3 * pair;
    file.positions.insert(file.positions.end(),
                          {{x, 0, 1}, {x, 0, -1}, {x, 0, 0}, {x + 1, 0, 0}, {x, 1, 0}});
    file.node_tags.insert(file.node_tags.end(), {pair, pairs + pair, face, face + 1, face + 2});
    file.tetrahedra.push_back({k + 2, k + 3, k + 4, k});
    file.tetrahedra.push_back({k + 2, k + 4, k + 3, k + 1});
  }
  return part_with_one_face(std::move(file));
}

// The state of each sample after a step from random data, under a random force.
std::vector<std::vector<double>> stepped_samples(const TetPart& part, Device& device,
                                                 const std::vector<int>& samples,
                                                 Schedule schedule) {
  BoundaryTerms no_terms;
  for (std::size_t node = 0; node < part.node_count(); ++node) no_terms.faces.end_key();
  const std::unique_ptr<Stepper> made =
      make_stepper(part, no_terms, 1, device, testing::world(), schedule);
  Stepper& stepper = *made;
  for (int member = 0; const int sample : samples) {
    std::mt19937 random(static_cast<unsigned>(sample));
    std::vector<double> values(STATE_SIZE * part.node_count());
    std::ranges::generate(values, [&] { return std::uniform_real_distribution(-1.0)(random); });
    Stepper::write(stepper.arrays().state, member, values);
    std::ranges::reverse(values);
    stepper.set_force(member, values);
    stepper.set_fluid(member++, 0.01 * (sample + 1), 10);
  }
  stepper.node_pass(0);
  stepper.element_pass(1e-3);
  stepper.node_pass(1e-3);
  std::vector<std::vector<double>> states(samples.size());
  for (int member = 0; std::vector<double> & state : states) state = stepper.state(member++);
  return states;
}

class VmsSchedules : public testing::DeviceTest {
 protected:
  void expect_plain_bits(const TetPart& part) {
    const std::unique_ptr<Device> cpu = testing::open_cpu();
    const std::vector<int> samples{0, 1, 2, 3, 4, 5, 6, 7};
    const auto batch = stepped_samples(part, device(), samples, Schedule::batch);
    for (const int sample : samples) {
      EXPECT_EQ(batch[static_cast<std::size_t>(sample)],
                stepped_samples(part, *cpu, {sample}, Schedule::plain).front())
          << sample;
    }
    for (const Schedule schedule : {Schedule::plain, Schedule::single})
      EXPECT_EQ(stepped_samples(part, device(), {0}, schedule).front(), batch.front());
  }
};
TERCET_ON_EVERY_DEVICE(VmsSchedules);

TEST_P(VmsSchedules, KeepTheBitsOnAnUnstructuredMesh) { expect_plain_bits(pipe_part()); }

TEST_P(VmsSchedules, KeepTheBitsWhereNoNodeIsShared) { expect_plain_bits(loose_part()); }

TEST_P(VmsSchedules, KeepTheBitsWhenScratchIsFull) { expect_plain_bits(paired_part()); }

// So that test does reach the sums that wait in their partials.
TEST(VmsSumPlan, RunsOutOfSlotsOnPairedElements) {
  constexpr int slots = 48 * 1024 / sizeof(double) / BATCH_ITEM;
  const SumPlan plan = plan_sums(paired_part(), ROUND_ELEMENTS, slots - 4 * ROUND_ELEMENTS);
  EXPECT_EQ(plan.slots, slots);
  EXPECT_TRUE(std::ranges::any_of(plan.orders, [](Index order) {
    return (order >> (ORDER_FLAGS * ORDER_FIELD_BITS) & ORDER_RESUMES) != 0;
  }));
}

}  // namespace
}  // namespace tercet::vms
