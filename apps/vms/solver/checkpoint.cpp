#include "apps/vms/solver/checkpoint.h"

#include <map>
#include <utility>

#include "apps/vms/setup/records.h"

namespace tercet::vms {
namespace {

using Values = std::vector<double>;

void read_columns(const ArrayReader& checkpoint, const char* name, const ArrayLayout& layout,
                  Columns columns, Values& records) {
  Values values = columns.of(records);
  checkpoint.read(name, layout, values, static_cast<Index>(columns.count));
  for (std::size_t k = 0; k < values.size(); ++k) records[columns.place(k)] = values[k];
}

constexpr Columns extrapolated_flow{FLOW_SIZE, 0, 4};
constexpr Columns projection{FLOW_SIZE, FLOW_PROJECTION, 3};

// Where each block's elements begin among this rank's, and then their number.
std::vector<Index> block_starts(const TetPart& part) {
  std::vector<Index> starts{0};
  for (const TetBlock& block : part.blocks) starts.push_back(starts.back() + block.size);
  return starts;
}

// A mesh without its cells' corners, which are most of it.
FieldMesh points_with_copies(const TetPart& part) {
  std::vector<ArrayLayout::Run> blocks;
  Index local = 0;
  for (const TetBlock& block : part.blocks) {
    blocks.push_back({block.first_element, local, block.size});
    local += block.size;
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
  mesh.corners.reserve(4 * static_cast<std::size_t>(block_starts(part).back()));
  part.for_each_element([&](std::size_t /*block*/, const std::array<std::size_t, 4>& nodes) {
    for (const std::size_t node : nodes)
      mesh.corners.push_back(static_cast<double>(part.mesh_nodes[node]));
  });
  return mesh;
}

// The arrays by element are fetched in pieces, so that a stop signal's checkpoint fits.
void save_arrays(ArrayWriter& checkpoint, const Stepper& stepper) {
  const TetPart& part = stepper.part;
  const FieldMesh mesh = points_with_copies(part);
  const std::vector<Index> starts = block_starts(part);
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
  std::map<std::size_t, Values> fetched;  // the subscales of the latest tiles
  const auto subscales = [&](Index first, std::span<double> values) {
    constexpr std::size_t most_tiles = 64;
    const auto [number, k] = locate(first, SUBSCALE_SIZE);
    const TetBlock& block = part.blocks[number];
    if (!fetched.contains(block.tile)) {
      if (fetched.size() == most_tiles) fetched.clear();
      fetched[block.tile] = stepper.subscales(block.tile);
    }
    std::ranges::copy(
        std::span(fetched[block.tile])
            .subspan(static_cast<std::size_t>(block.first_in_tile) * SUBSCALE_SIZE + k,
                     values.size()),
        values.begin());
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
    const Values flows = stepper.flows();
    write_columns("extrapolated_state", extrapolated_flow, flows);
    write_columns("projection", projection, flows);
  }
  write_columns("residual", {READING_SIZE, READING_RESIDUAL, 4}, stepper.read_all());
  checkpoint.write_from("subscales", mesh.cells, subscales, SUBSCALE_SIZE);
}

void load_arrays(const ArrayReader& checkpoint, Stepper& stepper) {
  const TetPart& part = stepper.part;
  const FieldMesh mesh = mesh_with_copies(part);
  // Another maths library may map a box to other last bits.
  Bounds bounds;
  for (const Point position : part.positions) bounds.add(position);
  checkpoint.require_mesh("points", mesh.points, mesh.positions, 3,
                          1e-13 * (norm(bounds.lower) + norm(bounds.upper)));
  checkpoint.require_mesh("cells", mesh.cells, mesh.corners, 4, 0);

  Values values = stepper.state();
  checkpoint.read("state", mesh.points, values, STATE_SIZE);
  stepper.states.write(values);
  checkpoint.read("residual", mesh.points, values, 4);
  stepper.set_residuals(values);
  values = stepper.flows();
  read_columns(checkpoint, "extrapolated_state", mesh.points, extrapolated_flow, values);
  read_columns(checkpoint, "projection", mesh.points, projection, values);
  stepper.set_flows(values);

  values.resize(3 * mesh.corners.size());
  checkpoint.read("subscales", mesh.cells, values, SUBSCALE_SIZE);
  std::map<std::size_t, Values> gathered;  // for the tiles that still lack a block
  for (auto next = values.begin(); const TetBlock& block : part.blocks) {
    Values& own = gathered[block.tile];
    const auto end = next + Index{block.size} * SUBSCALE_SIZE;
    own.insert(own.end(), std::exchange(next, end), end);
    if (own.size() < SUBSCALE_SIZE * part.tiles[block.tile].elements.size()) continue;
    stepper.set_subscales(block.tile, own);
    gathered.erase(block.tile);
  }
}

void shift_pressures(Stepper& stepper, double shift, Point gradient) {
  Values state = stepper.state(), flows = stepper.flows();
  for (std::size_t node = 0; node < stepper.part.node_count(); ++node) {
    const double change = shift + dot(gradient, stepper.part.positions[node]);
    state[STATE_SIZE * node + 3] += change;
    flows[FLOW_SIZE * node + 3] += change;
  }
  stepper.states.write(state);
  stepper.set_flows(flows);
}

}  // namespace tercet::vms
