#include "apps/vms/passes/sum_plan.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "common/base/arithmetic.h"

namespace tercet::vms {
namespace {

static_assert(NO_SLOT < 1 << ORDER_FIELD_BITS, "a field must hold any slot or partial of a block");

Index order_of(std::span<const int> slots, int target, int flags) {
  Index order = Index{flags} << (ORDER_FLAGS * ORDER_FIELD_BITS) |
                Index{target} << (ORDER_TARGET * ORDER_FIELD_BITS);
  for (std::size_t k = 0; k < ORDER_SLOTS; ++k)
    order |= Index{k < slots.size() ? slots[k] : NO_SLOT} << (k * ORDER_FIELD_BITS);
  return order;
}

// What one round adds to one partial.
struct RoundSum {
  std::vector<int> slots;
  int target = 0;
  bool resumes = false;
  bool carries = false;
};

using Chains = std::array<std::vector<Index>, CHAINS>;

void append_orders(const RoundSum& sum, std::vector<Index>& chain) {
  for (std::size_t first = 0; first < sum.slots.size(); first += ORDER_SLOTS) {
    int flags = first == 0 && sum.resumes ? ORDER_RESUMES : 0;
    if (first + ORDER_SLOTS >= sum.slots.size())
      flags |= sum.carries ? ORDER_CARRIES : ORDER_STORES;
    chain.push_back(order_of(std::span(sum.slots).subspan(first), sum.target, flags));
  }
}

// The longest sum goes first, each to the shortest chain.
Chains share_out(std::vector<RoundSum> sums) {
  std::ranges::sort(sums, {}, [](const RoundSum& sum) {
    return std::tuple(-std::ssize(sum.slots), sum.carries, sum.target);
  });
  Chains chains;
  for (const RoundSum& sum : sums)
    append_orders(sum, *std::ranges::min_element(chains, {}, &std::vector<Index>::size));
  return chains;
}

// Cuts the sums of one block into rounds.
class BlockRounds {
 public:
  BlockRounds(const TetPart& part, BlockWork block, int round_elements, int carry_slots)
      : round_elements_(round_elements), free_slots_(static_cast<std::size_t>(carry_slots)) {
    std::iota(free_slots_.rbegin(), free_slots_.rend(), 4 * round_elements);
    const auto corner_of = [&](int partial) {
      return part.partial_corners.begin() + part.first_corner[static_cast<std::size_t>(partial)];
    };
    for (int partial = block.first_partial; partial < block.end_partial; ++partial)
      partials_.push_back({.corners = {corner_of(partial), corner_of(partial + 1)}});
  }

  // Another chain may still read a slot that this round frees, so only later rounds reuse it.
  std::vector<RoundSum> next_round() {
    end_element_ += round_elements_;
    std::vector<RoundSum> sums;
    std::vector<int> freed;
    for (int number = 0; Partial & partial : partials_) {
      const int target = number++;
      if (!is_due(partial)) continue;
      sums.push_back(advance(partial, target));
      if (partial.corners.empty() && partial.slot != NO_SLOT) freed.push_back(partial.slot);
    }
    free_slots_.insert(free_slots_.end(), freed.begin(), freed.end());
    return sums;
  }

  [[nodiscard]] int slots_used() const { return slots_used_; }

 private:
  struct Partial {
    std::span<const ShortIndex> corners;  // still to be added
    int slot = NO_SLOT;                   // which carries its sum
    bool is_stored = false;               // unfinished, for want of a slot
  };

  [[nodiscard]] bool is_due(const Partial& partial) const {
    return !partial.corners.empty() && partial.corners.front() / 4 < end_element_;
  }

  RoundSum advance(Partial& partial, int target) {
    RoundSum sum{.slots = {}, .target = target, .resumes = partial.is_stored};
    if (partial.slot != NO_SLOT) sum.slots.push_back(partial.slot);
    for (; is_due(partial); partial.corners = partial.corners.subspan(1)) {
      const int corner = partial.corners.front();
      sum.slots.push_back(corner % 4 * round_elements_ + corner / 4 % round_elements_);
    }
    if (partial.corners.empty() || partial.is_stored) return sum;
    if (partial.slot == NO_SLOT && !free_slots_.empty()) {
      partial.slot = free_slots_.back();
      free_slots_.pop_back();
      slots_used_ = std::max(slots_used_, partial.slot + 1);
    }
    partial.is_stored = partial.slot == NO_SLOT;
    sum.carries = !partial.is_stored;
    if (sum.carries) sum.target = partial.slot;
    return sum;
  }

  int round_elements_;
  int end_element_ = 0;
  int slots_used_ = 4 * round_elements_;
  std::vector<int> free_slots_;
  std::vector<Partial> partials_;
};

}  // namespace

SumPlan unplanned_sums(const TetPart& part) {
  SumPlan plan;
  for (std::size_t block = 0; block < part.block_count(); ++block) {
    plan.blocks.push_back({.first_group = part.blocks[block].first_group,
                           .size = part.block_sizes[block],
                           .first_partial = part.blocks[block].first_partial,
                           .end_partial = part.blocks[block + 1].first_partial,
                           .first_step = 0,
                           .steps = 0});
  }
  return plan;
}

SumPlan plan_sums(const TetPart& part, int round_elements, int carry_slots) {
  SumPlan plan = unplanned_sums(part);
  const Index idle = order_of({}, 0, 0);
  for (BlockWork& block : plan.blocks) {
    BlockRounds cutter(part, block, round_elements, carry_slots);
    std::vector<Chains> rounds(static_cast<std::size_t>(divide_up(block.size, round_elements)));
    std::size_t steps = 0;
    for (Chains& chains : rounds) {
      chains = share_out(cutter.next_round());
      for (const std::vector<Index>& chain : chains) steps = std::max(steps, chain.size());
    }
    block.first_step = static_cast<int>(plan.orders.size() / CHAINS);
    block.steps = static_cast<int>(steps);
    for (Chains& chains : rounds) {
      for (std::vector<Index>& chain : chains) {
        chain.resize(steps, idle);
        plan.orders.insert(plan.orders.end(), chain.begin(), chain.end());
      }
    }
    plan.most_steps = std::max(plan.most_steps, block.steps);
    plan.slots = std::max(plan.slots, cutter.slots_used());
  }
  return plan;
}

}  // namespace tercet::vms
