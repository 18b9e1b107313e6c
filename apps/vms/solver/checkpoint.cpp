#include "apps/vms/solver/checkpoint.h"

#include <numeric>
#include <utility>

#include "apps/vms/setup/records.h"
#include "common/base/arithmetic.h"

namespace tercet::vms {
namespace {

using Values = std::vector<double>;

void read_columns(const ArrayReader& checkpoint, const char* name, const ArrayLayout& layout,
                  Columns columns, Values& records) {
  Values values = columns.of(records);
  checkpoint.read(name, layout, values, static_cast<Index>(columns.count));
  for (std::size_t k = 0; k < values.size(); ++k) records[columns.place(k)] = values[k];
}

constexpr Columns extrapolated_flow{NODE_SIZE, NODE_FLOW, 4};
constexpr Columns projection{NODE_SIZE, NODE_PROJECTION, 3};

// Where a block has value k of its elements' subscales in order, from the start of its first group.
std::size_t grouped_subscale(std::size_t k) {
  const std::size_t element = k / SUBSCALE_SIZE;
  return (element / GROUP_ELEMENTS * SUBSCALE_SIZE + k % SUBSCALE_SIZE) * GROUP_ELEMENTS +
         element % GROUP_ELEMENTS;
}

Index first_subscale(const TetPart& part, std::size_t block) {
  return Index{part.blocks[block].first_group} * SUBSCALE_SIZE * GROUP_ELEMENTS;
}

// A mesh without its cells' corners, which are most of it.
FieldMesh points_with_copies(const TetPart& part) {
  std::vector<ArrayLayout::Run> blocks;
  Index local = 0;
  for (std::size_t block = 0; block < part.block_count(); ++block) {
    blocks.push_back({part.first_elements[block], local, part.block_sizes[block]});
    local += part.block_sizes[block];
  }
  FieldMesh mesh{.points = ArrayLayout::scattered(part.mesh_node_count, part.mesh_nodes),
                 .cells = {{part.mesh_element_count}, blocks},
                 .corners_per_cell = 4};
  mesh.positions.reserve(3 * part.node_count());
  for (const Point position : part.positions)
    mesh.positions.insert(mesh.positions.end(), position.begin(), position.end());
  return mesh;
}

}  // namespace

FieldMesh mesh_with_copies(const TetPart& part) {
  FieldMesh mesh = points_with_copies(part);
  mesh.corners.reserve(
      4 * std::accumulate(part.block_sizes.begin(), part.block_sizes.end(), std::size_t{0}));
  part.for_each_element([&](std::size_t /*block*/, const std::array<std::size_t, 4>& nodes) {
    for (const std::size_t node : nodes)
      mesh.corners.push_back(static_cast<double>(part.mesh_nodes[node]));
  });
  return mesh;
}

// The arrays by element are fetched a block at a time, so that a stop signal's checkpoint fits.
void save_arrays(ArrayWriter& checkpoint, const TetPart& part, const Stepper& stepper) {
  const FieldMesh mesh = points_with_copies(part);
  std::vector<Index> starts(part.block_count());  // of the blocks, among this rank's elements
  std::exclusive_scan(part.block_sizes.begin(), part.block_sizes.end(), starts.begin(), Index{0});
  // The block that holds a value of an array with `width` for each element, and its place there.
  const auto locate = [&](Index value, Index width) {
    const auto start = std::ranges::upper_bound(starts, value / width) - 1;
    return std::pair(static_cast<std::size_t>(start - starts.begin()),
                     static_cast<std::size_t>(value - *start * width));
  };
  const auto corners = [&](Index first, std::span<double> values) {
    auto [block, k] = locate(first, 4);
    for (auto value = values.begin(); value != values.end(); k += 4) {
      for (const std::size_t node : part.nodes_of(block, static_cast<int>(k / 4)))
        *value++ = static_cast<double>(part.mesh_nodes[node]);
    }
  };
  const auto subscales = [&](Index first, std::span<double> values) {
    auto [block, k] = locate(first, SUBSCALE_SIZE);
    Values stored(static_cast<std::size_t>(round_up(part.block_sizes[block], GROUP_ELEMENTS) *
                                           SUBSCALE_SIZE));
    stepper.arrays().subscales.read(stored, first_subscale(part, block));
    for (double& value : values) value = stored[grouped_subscale(k++)];
  };
  const auto write_columns = [&](const char* name, Columns columns, const Values& records) {
    const auto source = [&](Index first, std::span<double> values) {
      for (double& value : values)
        value = records[columns.place(static_cast<std::size_t>(first++))];
    };
    checkpoint.write_from(name, mesh.points, source, static_cast<Index>(columns.count));
  };
  checkpoint.write("points", mesh.points, mesh.positions, 3);
  checkpoint.write_from("cells", mesh.cells, corners, 4, Stored::int64);
  checkpoint.write("state", mesh.points, stepper.state(), STATE_SIZE);
  {  // freed before the readings are fetched
    const Values nodes = stepper.arrays().nodes.to_vector();
    write_columns("extrapolated_state", extrapolated_flow, nodes);
    write_columns("projection", projection, nodes);
  }
  write_columns("residual", {READING_SIZE, READING_RESIDUAL, 4}, stepper.read_all());
  checkpoint.write_from("subscales", mesh.cells, subscales, SUBSCALE_SIZE);
}

void load_arrays(const ArrayReader& checkpoint, const TetPart& part, Stepper& stepper) {
  const FieldMesh mesh = mesh_with_copies(part);
  // Another maths library may map a box to other last bits.
  Bounds bounds;
  for (const Point position : part.positions) bounds.add(position);
  checkpoint.require_mesh("points", mesh.points, mesh.positions, 3,
                          1e-13 * (norm(bounds.lower) + norm(bounds.upper)));
  checkpoint.require_mesh("cells", mesh.cells, mesh.corners, 4, 0);

  Arrays& arrays = stepper.arrays();
  Values state = stepper.state();
  checkpoint.read("state", mesh.points, state, STATE_SIZE);
  arrays.state.write(state);
  Values nodes = arrays.nodes.to_vector();
  read_columns(checkpoint, "extrapolated_state", mesh.points, extrapolated_flow, nodes);
  read_columns(checkpoint, "projection", mesh.points, projection, nodes);
  arrays.nodes.write(nodes);
  Values sums(SUM_SIZE * part.node_count());
  read_columns(checkpoint, "residual", mesh.points, Columns{SUM_SIZE, SUM_RESIDUAL, 4}, sums);
  stepper.restore_sums(part, sums);

  Values subscales(3 * mesh.corners.size());
  checkpoint.read("subscales", mesh.cells, subscales, SUBSCALE_SIZE);
  Values stored(static_cast<std::size_t>(arrays.subscales.size()));
  auto next = subscales.begin();
  for (std::size_t block = 0; block < part.block_count(); ++block) {
    const auto first = static_cast<std::size_t>(first_subscale(part, block));
    for (std::size_t k = 0; std::cmp_less(k, part.block_sizes[block] * SUBSCALE_SIZE); ++k)
      stored[first + grouped_subscale(k)] = *next++;
  }
  arrays.subscales.write(stored);
}

void shift_pressures(Stepper& stepper, const TetPart& part, double shift, Point gradient) {
  for (const auto& [array, size] :
       {std::pair<Buffer<double>*, std::size_t>{&stepper.arrays().state, STATE_SIZE},
        {&stepper.arrays().nodes, NODE_SIZE}}) {
    Values values = array->to_vector();
    for (std::size_t node = 0; node < part.node_count(); ++node)
      values[size * node + 3] += shift + dot(gradient, part.positions[node]);
    array->write(values);
  }
}

}  // namespace tercet::vms
