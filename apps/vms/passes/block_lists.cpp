#include "apps/vms/passes/block_lists.h"

#include <algorithm>
#include <utility>

#include "apps/vms/passes/sum_plan.h"

namespace tercet::vms {
namespace {

std::vector<ShortIndex> corner_slots_of(const TetPart& part) {
  std::vector<ShortIndex> partials(part.corners.size());
  for (std::size_t block = 0; block < part.block_count(); ++block) {
    const auto [first_group, first] = part.blocks[block];
    const auto [end_group, end] = part.blocks[block + 1];
    const auto own = partials.begin() + Index{first_group} * GROUP_ELEMENTS * 4;
    std::fill_n(own, (end_group - first_group) * GROUP_ELEMENTS * 4, (end - first) * SLOT_SIZE);
    for (auto partial = static_cast<std::size_t>(first); std::cmp_less(partial, end); ++partial) {
      for (int k = part.first_corner[partial]; k < part.first_corner[partial + 1]; ++k) {
        own[part.partial_corners[static_cast<std::size_t>(k)]] =
            static_cast<ShortIndex>((static_cast<int>(partial) - first) * SLOT_SIZE);
      }
    }
  }
  return partials;
}

// With 48 KiB or less for each team, a multiprocessor holds several and still has a cache.
int carry_slots_for(const DeviceShape& shape) {
  const Index scratch = std::min<Index>(shape.max_team_scratch, 48 * 1024 / sizeof(double));
  return std::max(static_cast<int>(scratch / BATCH_ITEM) - 4 * ROUND_ELEMENTS, 0);
}

SumPlan plan_for(const TetPart& part, const DeviceShape& shape, bool is_batch) {
  if (!shape.many_lanes) return unplanned_sums(part);
  return is_batch ? plan_sums(part, ROUND_ELEMENTS, carry_slots_for(shape))
                  : plan_sums(part, BLOCK_ELEMENTS, 0);
}

std::vector<BlockWork> work_of(const SumPlan& plan, const std::vector<int>& blocks) {
  std::vector<BlockWork> work;
  work.reserve(blocks.size());
  for (const int block : blocks) work.push_back(plan.blocks[static_cast<std::size_t>(block)]);
  return work;
}

}  // namespace

BlockLists::BlockLists(const TetPart& part, Device& device, Schedule schedule) {
  const bool is_batch = schedule == Schedule::batch;
  const SumPlan plan =
      schedule == Schedule::plain ? unplanned_sums(part) : plan_for(part, device.shape(), is_batch);
  shared_blocks = {device, work_of(plan, part.shared_blocks)};
  inner_blocks = {device, work_of(plan, part.inner_blocks)};
  if (schedule == Schedule::plain) {
    corners = {device, part.corners};
    first_corner = {device, part.first_corner};
    partial_corners = {device, part.partial_corners};
    scratch = 4 * BLOCK_ELEMENTS * SUM_VALUES;
    return;
  }
  partial_nodes = {device, std::ssize(part.partial_nodes) + BLOCK_ELEMENTS};
  partial_nodes.write(part.partial_nodes);
  if (device.shape().many_lanes) {
    corners = {device, part.corners};
    orders = {device, plan.orders};
    scratch = is_batch ? plan.slots * BATCH_ITEM : PLANES_SIZE + plan.most_steps * CHAINS;
    return;
  }
  corner_slots = {device, corner_slots_of(part)};
  if (is_batch) return;
  for (const BlockWork& block : plan.blocks)
    scratch = std::max(scratch, Index{block.end_partial - block.first_partial + 1} * SLOT_SIZE);
}

}  // namespace tercet::vms
