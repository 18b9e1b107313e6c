// One step on random data. The oracle's kernel_output comes from the CVFES kernels, whose constants
// have 8 digits, and its full_step_output from a four-point quadrature of the weak form.
#include "apps/vms/passes/stepper.h"
#include "common/base/files.h"
#include "common/device/launch.h"
#include "common/mesh/tet/stored_tet_mesh.h"
#include "common/mesh/tet/tet_topology.h"
#include "modules/vms_shapes.h"
#include "tests/support/devices.h"
#include "tests/support/program.h"

namespace tercet::vms {
namespace {

using Values = std::vector<double>;
constexpr double exact = 1e-12;
constexpr double eight_digits = 1e-8;

class VmsOracle : public testing::DeviceTest {
 protected:
  // An array of the file, flattened.
  [[nodiscard]] Values array(const std::string& path) const {
    if (file_.contains(path)) return {file_.number(path)};
    Values values;
    for (int k = 0;; ++k) {
      const std::string item = path + "/" + std::to_string(k);
      if (!file_.contains(item) && file_.lower_bound(item + "/") == file_.lower_bound(item + "0"))
        break;
      const Values inner = array(item);
      values.insert(values.end(), inner.begin(), inner.end());
    }
    return values;
  }

  // Each component's largest difference, over its largest magnitude.
  void expect_near(const Values& actual, const std::string& path, const Values& tolerances) const {
    const Values expected = array(path);
    ASSERT_EQ(actual.size(), expected.size()) << path;
    for (std::size_t component = 0; component < tolerances.size(); ++component) {
      double scale = 0;
      for (std::size_t k = component; k < actual.size(); k += tolerances.size())
        scale = std::max(scale, std::abs(expected[k]));
      for (std::size_t k = component; k < actual.size(); k += tolerances.size()) {
        ASSERT_NEAR(actual[k], expected[k], tolerances[component] * scale) << path << " " << k;
      }
    }
  }

  [[nodiscard]] Values extrapolated() const {
    Values flow = array("/input/state");
    const Values previous = array("/input/previous_state");
    for (std::size_t k = 0; k < flow.size(); ++k) flow[k] = 1.5 * flow[k] - 0.5 * previous[k];
    return flow;
  }

  [[nodiscard]] std::size_t corner(std::size_t index) const {
    return static_cast<std::size_t>(corners_[index]);
  }
  [[nodiscard]] std::size_t element_count() const { return corners_.size() / 4; }
  [[nodiscard]] double number(const std::string& path) const { return file_.number(path); }

 private:
  testing::FlatJson file_{
      read_file(testing::data_folder() / "reference_outputs/vms/element_oracle.json", 1 << 20)};
  Values corners_ = array("/input/elements");
};
TERCET_ON_EVERY_DEVICE(VmsOracle);

TEST_P(VmsOracle, GivesTheVolumesGradientsAndTimeScales) {
  constexpr std::size_t padded = 72;
  const Values nodes = array("/input/nodes");
  const Values flow = extrapolated();
  const Values subscale = array("/input/subscale");
  std::array<Values, 3> inputs;
  for (std::size_t k = 0; k < 12 * padded; ++k) {
    const std::size_t value = k / padded;
    const std::size_t e = k % padded % element_count();
    const std::size_t node = corner(4 * e + value / 3);
    inputs[0].push_back(nodes[3 * node + value % 3]);
    inputs[1].push_back(flow[4 * node + value % 3]);
    inputs[2].push_back(subscale[12 * e + value]);
  }
  Buffer<double> work(device(), padded * SUBSCALE_SIZE * GPU_GROUP_FANS);
  Buffer<double> volumes(device(), padded);
  Buffer<double> gradients(device(), 12 * padded);
  Buffer<double> taus(device(), padded);
  launch<describe_elements>(device(), Teams{.count = 1, .size = 32}, int{padded},
                            number("/input/nu"), Buffer<double>(device(), inputs[0]),
                            Buffer<double>(device(), inputs[1]),
                            Buffer<double>(device(), inputs[2]), work, volumes, gradients, taus);
  const auto by_element = [&](const Buffer<double>& buffer) {
    const Values stored = buffer.to_vector();
    Values values;
    for (std::size_t e = 0; e < element_count(); ++e) {
      for (std::size_t k = e; k < stored.size(); k += padded) values.push_back(stored[k]);
    }
    return values;
  };
  expect_near(by_element(volumes), "/kernel_output/volume", {exact});
  expect_near(by_element(gradients), "/kernel_output/gradient", Values(3, exact));
  expect_near(by_element(taus), "/full_step_output/tau", {exact});
}

// The oracle's data in the solver's own arrays, whose order is another.
class VmsOracleStep : public VmsOracle {
 protected:
  void SetUp() override {
    VmsOracle::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    StoredTetMesh mesh(mesh_file());
    mesh.distribute(testing::world());
    part_ = std::make_unique<TetPart>(mesh, 0);
    Config config;
    config.problem.faces.resize(1);
    stepper_ = make_stepper(*part_, dirichlet_terms(), config, 1, device(), testing::world());

    stepper_->set_fluid(0, number("/input/nu"), std::sqrt(number("/input/inv_epsilon")));
    stepper_->term_vectors.write(dirichlet_terms().vectors);
    stepper_->faces.write(Values{0, 1, 0, 0});
    stepper_->states.write(with_nodes(stepper_->state(), 0, array("/input/state")));
    stepper_->set_flows(with_nodes(with_nodes(stepper_->flows(), 0, extrapolated()),
                                   FLOW_PROJECTION, array("/input/projection")));
    stepper_->set_force(0, with_nodes(stepper_->state(), 0, array("/input/force")));

    const Values given = array("/input/subscale");
    Values subscales(given.size());
    for (std::size_t k = 0; k < given.size(); ++k) subscales[subscale_place(k)] = given[k];
    stepper_->set_subscales(0, subscales);
  }

  // `width` values from `offset` in each node's record, in the file's order.
  [[nodiscard]] Values at_nodes(const Values& records, std::size_t offset,
                                std::size_t width) const {
    Values values(width * part_->node_count());
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] = records[node_place(records.size(), offset, width, k)];
    return values;
  }

  [[nodiscard]] Values residual() const {
    return at_nodes(stepper_->read_all(), READING_RESIDUAL, 4);
  }

  [[nodiscard]] Values subscales() const {
    const Values stored = stepper_->subscales(0);
    Values values(SUBSCALE_SIZE * element_count());
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = stored[subscale_place(k)];
    return values;
  }

  Stepper& stepper() { return *stepper_; }

 private:
  [[nodiscard]] MeshFile mesh_file() const {
    MeshFile file{.name = "oracle"};
    const Values x = array("/input/nodes");
    for (std::size_t k = 0; k < x.size(); k += 3) {
      file.node_tags.push_back(std::ssize(file.positions));
      file.positions.push_back({x[k], x[k + 1], x[k + 2]});
    }
    file.tetrahedra.resize(element_count());
    for (std::size_t k = 0; k < 4 * element_count(); ++k)
      file.tetrahedra[k / 4][k % 4] = static_cast<int>(corner(k));
    MeshFile cleaned = file;
    clean_tetrahedra(cleaned);
    for (const auto& [sorted, triangle] : boundary_of(cleaned))
      file.faces["all"].push_back(triangle);
    return file;
  }

  [[nodiscard]] BoundaryTerms dirichlet_terms() const {
    const Values nodes = array("/input/dirichlet_nodes");
    const Values values = array("/input/dirichlet_values");
    BoundaryTerms terms;
    for (const Index node : part_->node_numbers) {
      const auto k = static_cast<std::size_t>(std::ranges::find(nodes, static_cast<double>(node)) -
                                              nodes.begin());
      if (k < nodes.size()) {
        terms.faces.items.push_back(0);
        terms.vectors.insert(terms.vectors.end(),
                             {values[3 * k], values[3 * k + 1], values[3 * k + 2], 0});
      }
      terms.faces.end_key();
    }
    return terms;
  }

  [[nodiscard]] std::size_t local_node(std::size_t node) const {
    const std::vector<Index>& numbers = part_->node_numbers;
    return static_cast<std::size_t>(std::ranges::find(numbers, static_cast<Index>(node)) -
                                    numbers.begin());
  }

  [[nodiscard]] std::size_t node_place(std::size_t size, std::size_t offset, std::size_t width,
                                       std::size_t k) const {
    return size / part_->node_count() * local_node(k / width) + offset + k % width;
  }

  [[nodiscard]] Values with_nodes(Values records, std::size_t offset, const Values& values) const {
    const std::size_t width = values.size() / part_->node_count();
    for (std::size_t k = 0; k < values.size(); ++k)
      records[node_place(records.size(), offset, width, k)] = values[k];
    return records;
  }

  // Where the solver keeps the file's subscale value k. The mesh is one block.
  [[nodiscard]] std::size_t subscale_place(std::size_t k) const {
    std::array<std::size_t, 4> wanted{};
    for (std::size_t a = 0; a < 4; ++a) wanted[a] = local_node(corner(k / 12 * 4 + a));
    int e = 0;
    while (!std::ranges::is_permutation(part_->nodes_of(0, e), wanted)) ++e;
    const std::array<std::size_t, 4> nodes = part_->nodes_of(0, e);
    const auto vertex =
        static_cast<std::size_t>(std::ranges::find(nodes, wanted[k / 3 % 4]) - nodes.begin());
    return static_cast<std::size_t>(e) * SUBSCALE_SIZE + 3 * vertex + k % 3;
  }

  std::unique_ptr<TetPart> part_;
  std::unique_ptr<Stepper> stepper_;
};
TERCET_ON_EVERY_DEVICE(VmsOracleStep);

// An element pass of no length leaves the subscales as given.
TEST_P(VmsOracleStep, MatchesTheKernelsOfCvfes) {
  expect_near(at_nodes(stepper().masses.lumped, 0, 1), "/kernel_output/lumped_mass", {exact});
  stepper().element_pass(0);
  expect_near(residual(), "/kernel_output/residual",
              {eight_digits, eight_digits, eight_digits, exact});
  stepper().node_pass(number("/input/dt"));
  expect_near(at_nodes(stepper().state(), 0, 4), "/kernel_output/updated_state",
              Values(4, eight_digits));
}

TEST_P(VmsOracleStep, MatchesAWholeStep) {
  expect_near({stepper().masses.eigenvalue_bound}, "/full_step_output/eigenvalue_bound", {exact});
  stepper().element_pass(number("/input/dt"));
  expect_near(subscales(), "/full_step_output/subscale", Values(3, exact));
  expect_near(residual(), "/full_step_output/residual", Values(4, exact));
  stepper().node_pass(number("/input/dt"));
  expect_near(at_nodes(stepper().flows(), FLOW_PROJECTION, 3), "/full_step_output/projection",
              Values(3, exact));
  expect_near(at_nodes(stepper().state(), 0, 4), "/full_step_output/updated_state",
              Values(4, exact));
}

}  // namespace
}  // namespace tercet::vms
