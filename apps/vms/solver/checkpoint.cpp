#include "apps/vms/solver/checkpoint.h"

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

constexpr Columns extrapolated_flow{NODE_SIZE, NODE_FLOW, 4};
constexpr Columns projection{NODE_SIZE, NODE_PROJECTION, 3};

// Calls visit(place among the elements in order, place on the device) for each subscale value.
template <class Visit>
void for_each_subscale(const TetPart& part, const Visit& visit) {
  std::size_t next = 0;
  for (std::size_t block = 0; block < part.block_count(); ++block) {
    for (int e = 0; e < part.block_sizes[block]; ++e) {
      const Index group = part.blocks[block].first_group + e / GROUP_ELEMENTS;
      for (int k = 0; k < SUBSCALE_SIZE; ++k) {
        visit(next++, static_cast<std::size_t>((group * SUBSCALE_SIZE + k) * GROUP_ELEMENTS +
                                               e % GROUP_ELEMENTS));
      }
    }
  }
}

}  // namespace

FieldMesh mesh_with_copies(const TetPart& part) {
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
  mesh.corners.reserve(4 * static_cast<std::size_t>(local));
  for (const Point position : part.positions)
    mesh.positions.insert(mesh.positions.end(), position.begin(), position.end());
  part.for_each_element([&](std::size_t /*block*/, const std::array<std::size_t, 4>& nodes) {
    for (const std::size_t node : nodes)
      mesh.corners.push_back(static_cast<double>(part.mesh_nodes[node]));
  });
  return mesh;
}

void save_arrays(ArrayWriter& checkpoint, const TetPart& part, const Stepper& stepper) {
  const FieldMesh mesh = mesh_with_copies(part);
  const Values nodes = stepper.arrays().nodes.to_vector();
  checkpoint.write("points", mesh.points, mesh.positions, 3);
  checkpoint.write("cells", mesh.cells, mesh.corners, 4, Stored::int64);
  checkpoint.write("state", mesh.points, stepper.state(), STATE_SIZE);
  checkpoint.write("extrapolated_state", mesh.points, extrapolated_flow.of(nodes), 4);
  checkpoint.write("projection", mesh.points, projection.of(nodes), 3);
  checkpoint.write("residual", mesh.points,
                   Columns{READING_SIZE, READING_RESIDUAL, 4}.of(stepper.read_all()), 4);
  const Values stored = stepper.arrays().subscales.to_vector();
  Values subscales(3 * mesh.corners.size());
  for_each_subscale(
      part, [&](std::size_t in_order, std::size_t place) { subscales[in_order] = stored[place]; });
  checkpoint.write("subscales", mesh.cells, subscales, SUBSCALE_SIZE);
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
  for_each_subscale(
      part, [&](std::size_t in_order, std::size_t place) { stored[place] = subscales[in_order]; });
  arrays.subscales.write(stored);
}

void shift_pressures(Stepper& stepper, double shift) {
  for (const auto& [array, size] :
       {std::pair<Buffer<double>*, std::size_t>{&stepper.arrays().state, STATE_SIZE},
        {&stepper.arrays().nodes, NODE_SIZE}}) {
    Values values = array->to_vector();
    shift_pressures(values, size, shift);
    array->write(values);
  }
}

}  // namespace tercet::vms
