// The instructions by which threads act together: barriers, fences, shuffles and votes.
#include <map>

#include "tests/cuda_executor/launch.h"

namespace tercet::executor {
namespace {

enum class Shuffle { up, down, butterfly, index };

template <Shuffle mode>
void shuffle(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const auto source = [&](std::size_t k, int lane) {
    return warp.operand(instruction, instruction.result_count + k)[static_cast<unsigned>(lane)];
  };
  Row values;
  Row are_in_range;
  for (unsigned k = 0; k < warp_size; ++k) {
    const auto lane = static_cast<int>(k);
    const auto step = static_cast<int>(source(1, lane) & 31);
    const auto clamp = static_cast<int>(source(2, lane) & 31);
    const auto segment = static_cast<int>(source(2, lane) >> 8 & 31);
    const int limit = (lane & segment) | (clamp & ~segment);
    int from = mode == Shuffle::up          ? lane - step
               : mode == Shuffle::down      ? lane + step
               : mode == Shuffle::butterfly ? lane ^ step
                                            : (lane & segment) | (step & ~segment);
    const bool is_in_range = mode == Shuffle::up ? from >= limit : from <= limit;
    if (!is_in_range) from = lane;
    const bool takes_part = ((lanes & source(3, lane)) >> from & 1) != 0;
    values[k] = takes_part ? source(0, from) : ~std::uint64_t{0};  // undefined, so half of a NaN
    are_in_range[k] = to_bits(is_in_range);
  }
  warp.set(instruction, 0, values, lanes);
  if (instruction.result_count == 2) warp.set(instruction, 1, are_in_range, lanes);
}

template <class Count>
void vote(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const Lanes ayes = lanes_where(warp.operand(instruction, 1));
  Row results;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const Lanes voters = lanes & static_cast<Lanes>(warp.operand(instruction, 2)[lane]);
    results[lane] = to_bits(Count()(ayes & voters, voters));
  }
  warp.set(instruction, 0, results, lanes);
}

template <class Count>
Instruction::Action voting(Count /*count*/) {
  return vote<Count>;
}

void active_mask(Warp& warp, const Instruction& instruction, Lanes lanes) {
  Row masks;
  masks.fill(lanes);
  warp.set(instruction, 0, masks, lanes);
}

void warp_barrier(Warp& warp, const Instruction& /*instruction*/, Lanes /*lanes*/) {
  warp.block.races.pass_warp_barrier(warp.index);
}

void fence(Warp& warp, const Instruction& /*instruction*/, Lanes /*lanes*/) {
  warp.block.races.pass_fence();
}

void do_nothing(Warp& /*warp*/, const Instruction& /*instruction*/, Lanes /*lanes*/) {}

void trap(Warp& warp, const Instruction& /*instruction*/, Lanes lanes) {
  warp.fault(first_of(lanes), "it reached a trap");
}

}  // namespace

bool decode_cooperation(std::string_view opcode, Instruction& instruction) {
  const std::map<std::string_view, Instruction::Action> collective{
      {"shfl.sync.up.b32", shuffle<Shuffle::up>},
      {"shfl.sync.down.b32", shuffle<Shuffle::down>},
      {"shfl.sync.bfly.b32", shuffle<Shuffle::butterfly>},
      {"shfl.sync.idx.b32", shuffle<Shuffle::index>},
      {"vote.sync.all.pred", voting([](Lanes ayes, Lanes all) { return ayes == all; })},
      {"vote.sync.any.pred", voting([](Lanes ayes, Lanes) { return ayes != 0; })},
      {"vote.sync.uni.pred",
       voting([](Lanes ayes, Lanes all) { return ayes == 0 || ayes == all; })},
      {"vote.sync.ballot.b32", voting([](Lanes ayes, Lanes) { return ayes; })},
      {"bar.warp.sync", warp_barrier}};
  // A fence within a block orders nothing that is checked.
  const std::map<std::string_view, Instruction::Action> others{{"activemask.b32", active_mask},
                                                               {"trap", trap},
                                                               {"membar.cta", do_nothing},
                                                               {"membar.gl", fence},
                                                               {"membar.sys", fence},
                                                               {"fence.sc.cta", do_nothing},
                                                               {"fence.sc.gpu", fence},
                                                               {"fence.sc.sys", fence},
                                                               {"fence.acq_rel.cta", do_nothing},
                                                               {"fence.acq_rel.gpu", fence},
                                                               {"fence.acq_rel.sys", fence}};
  if (collective.contains(opcode)) {
    instruction.flow = Flow::collective;
    instruction.action = collective.at(opcode);
  } else if (others.contains(opcode)) {
    instruction.action = others.at(opcode);
  } else if ((opcode == "bar.sync" || opcode == "barrier.sync") && instruction.row_count == 1) {
    instruction.flow = Flow::barrier;
  } else {
    return false;
  }
  return true;
}

}  // namespace tercet::executor
