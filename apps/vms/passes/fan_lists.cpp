#include "apps/vms/passes/fan_lists.h"

#include <algorithm>

#include "common/base/arithmetic.h"

namespace tercet::vms {
namespace {

static_assert(Fan::longest == FAN_ELEMENTS);

using FanRun = std::span<const Fan>;

// Calls visit(run) for each run of `size` fans. The last may be shorter.
void for_each_run(FanRun fans, int size, const auto& visit) {
  for (std::size_t first = 0; first < fans.size(); first += static_cast<std::size_t>(size))
    visit(fans.subspan(first, std::min(static_cast<std::size_t>(size), fans.size() - first)));
}

std::span<const TileIndex> vertices_of(const Fan& fan) {
  return std::span(fan.nodes).first(fan.length + 3U);
}

// Small teams fill their rounds best, and one of 64 fits 32 KiB. A mesh with too few tiles to fill
// a GPU gets larger teams, which take fewer rounds.
int fans_in_round(const DeviceShape& shape, Index teams) {
  constexpr int lanes_per_unit = 256;
  int fans = 2 * GPU_GROUP_FANS;
  while (shape.many_lanes && fans < lanes_per_unit &&
         2 * fans * teams <= Index{lanes_per_unit} * shape.units &&
         2 * Index{fans} * FAN_VERTICES * SUM_VALUES <= shape.max_team_scratch)
    fans *= 2;
  return fans;
}

Index slots_size(const TetPart& part, int width) {
  std::size_t most = 0;
  for (const TetTile& tile : part.tiles) most = std::max(most, tile.nodes.size());
  return static_cast<Index>(most) * SLOT_PACKS * width;
}

// Packs of members are quicker than Packs of fans, unless more than a fifth of them is padding.
ElementKernel kernel_for(const TetPart& part, const DeviceShape& shape, const Config& config,
                         int members) {
  if (config.schedule == Schedule::plain || shape.many_lanes) return ElementKernel::plain;
  const int width = shape.pack_width_in(config.precision);
  const bool is_full = Index{5} * members >= 4 * round_up(members, width);
  return is_full && slots_size(part, shape.pack_width) <= shape.max_team_scratch
             ? ElementKernel::members
             : ElementKernel::packs;
}

// The lists on the host.
struct Lists {
  // A vertex that pads a fan is its first. A fan that pads a group is all one node.
  void add_nodes(const TetTile& tile, FanRun group, int width) {
    for (std::size_t k = 0; k < vertices_of(group.front()).size(); ++k) {
      for (const Fan& fan : group)
        fan_nodes.push_back(LIST_SCALE *
                            tile.nodes[fan.nodes[k < vertices_of(fan).size() ? k : 0]]);
      fan_nodes.insert(fan_nodes.end(), static_cast<std::size_t>(width) - group.size(),
                       LIST_SCALE * tile.nodes.front());
    }
  }

  void add_vertices(FanRun group, int width) {
    for (const Fan& fan : group) {
      vertices.push_back(static_cast<ShortIndex>(vertices_of(fan).size()));
      for (const TileIndex node : vertices_of(fan))
        vertices.push_back(static_cast<ShortIndex>(LIST_SCALE * node));
    }
    vertices.insert(vertices.end(), static_cast<std::size_t>(width) - group.size(), 0);
  }

  // Sums of like length lie side by side, so that the lanes of a warp end together.
  void add_round(const TetTile& tile, FanRun round, int stride) {
    const Adjacency at_nodes(tile.nodes.size(), [&](const auto& add) {
      for (int own = 0; const Fan& fan : round) {
        for (int k = 0; const TileIndex node : vertices_of(fan))
          add(node, k++ * SUM_VALUES * stride + own);
        ++own;
      }
    });
    constexpr std::size_t lengths = 9;
    const Adjacency by_length(lengths, [&](const auto& add) {
      for (std::size_t node = 0; node < at_nodes.size(); ++node) {
        if (const std::size_t length = at_nodes[node].size(); length > 0)
          add(static_cast<int>(lengths - std::min(length, lengths)), static_cast<int>(node));
      }
    });
    for (const int node : by_length.items) {
      targets.push_back(static_cast<ShortIndex>(
          2 * node + std::exchange(is_begun[static_cast<std::size_t>(node)], 1)));
      for (const int corner : at_nodes[static_cast<std::size_t>(node)])
        corners.push_back(static_cast<ShortIndex>(corner));
      first_corner.push_back(static_cast<int>(corners.size()));
    }
    round_starts.push_back({static_cast<int>(fan_nodes.size()), static_cast<int>(targets.size()),
                            static_cast<int>(corners.size())});
  }

  std::vector<int> first_row{0}, fan_nodes, first_corner{0}, partial_nodes;
  std::vector<RoundStart> round_starts{{}};
  std::vector<char> is_begun;  // by node of the tile in hand
  std::vector<ShortIndex> targets, corners, vertices;
};

}  // namespace

FanLists::FanLists(const TetPart& part, Device& device, const Config& config, int members)
    : kernel(kernel_for(part, device.shape(), config, members)) {
  const DeviceShape& shape = device.shape();
  const int width = shape.many_lanes ? GPU_GROUP_FANS : shape.pack_width_in(config.precision);
  row_size = Index{SUBSCALE_SIZE} * width;
  (kernel == ElementKernel::members ? team_members : group_fans) = width;
  if (kernel == ElementKernel::members) {
    scratch = slots_size(part, width);
  } else if (kernel == ElementKernel::plain) {
    round_fans = fans_in_round(shape, members * std::ssize(part.tiles));
    scratch = Index{FAN_VERTICES} * SUM_VALUES * round_fans;
  }

  Lists lists;
  std::vector<TileWork> shared_work, inner_work;
  for (const TetTile& tile : part.tiles) {
    TileWork work{.first_group = static_cast<int>(lists.first_row.size() - 1),
                  .first_partial = tile.first_partial,
                  .end_partial = tile.first_partial + static_cast<int>(tile.nodes.size()),
                  .first_sum = static_cast<int>(round_fans > 0 ? lists.round_starts.size() - 1
                                                               : lists.vertices.size())};
    const auto add_group = [&](FanRun group) {
      lists.first_row.push_back(lists.first_row.back() + group.front().length);
      if (kernel != ElementKernel::members) lists.add_nodes(tile, group, group_fans);
      if (kernel != ElementKernel::plain) lists.add_vertices(group, group_fans);
    };
    if (kernel == ElementKernel::plain) {
      lists.is_begun.assign(tile.nodes.size(), 0);
      for_each_run(tile.fans, round_fans, [&](FanRun round) {
        for_each_run(round, group_fans, add_group);
        lists.add_round(tile, round, round_fans);
      });
    } else {
      for_each_run(tile.fans, group_fans, add_group);
      lists.partial_nodes.insert(lists.partial_nodes.end(), tile.nodes.begin(), tile.nodes.end());
    }
    tile_rows.push_back(lists.first_row.back());
    work.end_group = static_cast<int>(lists.first_row.size() - 1);
    for (; work.member < members; work.member += team_members)
      (tile.is_shared ? shared_work : inner_work).push_back(work);
    (tile.is_shared ? shared : inner).elements += members * std::ssize(tile.elements);
  }
  std::vector<int> member_nodes(static_cast<std::size_t>(round_up(members, team_members)));
  for (int member = 0; int& first : member_nodes)
    first = std::min(member++, members - 1) * static_cast<int>(part.node_count());

  const auto padded = [&]<class T>(const std::vector<T>& list) {
    Buffer<T> buffer(device, std::ssize(list) + FETCH_ENTRIES);
    buffer.write(list);
    return buffer;
  };
  shared.work = {device, shared_work};
  inner.work = {device, inner_work};
  first_row = {device, lists.first_row};
  fan_nodes = padded(lists.fan_nodes);
  round_starts = {device, lists.round_starts};
  first_corner = {device, lists.first_corner};
  partial_nodes = padded(lists.partial_nodes);
  first_nodes = {device, member_nodes};
  targets = {device, lists.targets};
  corners = padded(lists.corners);
  vertices = padded(lists.vertices);
}

std::vector<int> FanLists::subscale_places(const TetTile& tile) const {
  std::vector<int> places(SUBSCALE_SIZE * tile.elements.size());
  int row = 0;
  for_each_run(tile.fans, group_fans, [&](FanRun group) {
    for (int own = 0; const Fan& fan : group) {
      for (std::size_t k = 0; k < fan.length; ++k) {
        const TileElement turned = fan.element(k);
        auto place = places.begin() + Index{SUBSCALE_SIZE} * fan.elements[k];
        for (const TileIndex node : tile.elements[fan.elements[k]]) {
          const auto vertex = static_cast<int>(std::ranges::find(turned, node) - turned.begin());
          for (int value = 3 * vertex; value < 3 * vertex + 3; ++value)
            *place++ = ((row + static_cast<int>(k)) * SUBSCALE_SIZE + value) * group_fans + own;
        }
      }
      ++own;
    }
    row += group.front().length;
  });
  return places;
}

}  // namespace tercet::vms
