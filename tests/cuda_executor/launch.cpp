#include "tests/cuda_executor/launch.h"

#include <algorithm>
#include <limits>

#include "tests/cuda_executor/environment.h"

namespace tercet::executor {
namespace {

constexpr std::size_t nowhere = std::numeric_limits<std::size_t>::max();

// Lanes that are at the same instruction.
struct Path {
  std::size_t next;
  Lanes lanes;
  bool is_waiting = false;  // for other lanes, at a barrier or a collective instruction
};

// The paths of a warp. The one furthest behind runs, so that they meet again where the code does.
class Paths {
 public:
  explicit Paths(Warp& warp) : warp_(warp), code_(warp.block.launch.kernel->code.instructions) {}

  // Runs from `start` until all lanes are at a barrier or the exit, and returns where that is.
  std::size_t run(std::size_t start, Lanes lanes) {
    live_ = lanes;
    paths_ = {{start, lanes}};
    while (true) {
      const auto runnable = std::ranges::find(paths_, false, &Path::is_waiting);
      if (runnable == paths_.end()) break;
      const Path path = *runnable;
      const auto ahead = paths_.erase(runnable);
      follow(path, ahead == paths_.end() ? nowhere : ahead->next);
    }
    if (paths_.empty()) return nowhere;
    const Path& first = paths_.front();
    if (code_[first.next].flow == Flow::collective) {
      warp_.fault(
          first_of(first.lanes),
          "divergent warp: a shuffle, vote or warp barrier names lanes that never reach it");
    }
    if (first.lanes != lanes) {
      warp_.fault(first_of(lanes & ~first.lanes), "divergent barrier: others wait, but not it");
    }
    return first.next;
  }

 private:
  void add(Path path) {
    if (path.lanes == 0) return;
    const auto place = std::ranges::lower_bound(paths_, path.next, {}, &Path::next);
    if (place != paths_.end() && place->next == path.next) {
      *place = {path.next, place->lanes | path.lanes};
    } else {
      paths_.insert(place, path);
    }
  }

  // Goes on until the path splits, waits, ends or catches up with the one ahead.
  void follow(Path path, std::size_t ahead) {
    while (path.next < ahead) {
      const Instruction& instruction = code_[path.next++];
      Lanes lanes = path.lanes;
      if (instruction.is_guarded) {
        const Lanes chosen = lanes_where(warp_.rows[instruction.guard]);
        lanes &= instruction.is_guard_negated ? ~chosen : chosen;
        if (lanes == 0) continue;
      }
      if (instruction.flow == Flow::onward ||
          (instruction.flow == Flow::collective && have_all_come(instruction, lanes))) {
        instruction.action(warp_, instruction, lanes);
        continue;
      }
      if (instruction.flow == Flow::branch) {
        add({instruction.offset, lanes});
      } else if (instruction.flow == Flow::exit) {
        live_ &= ~lanes;
        for (Path& other : paths_) other.is_waiting = false;  // it may have waited for these
      } else {
        add({path.next - 1, lanes, true});
      }
      path.lanes &= ~lanes;
      break;
    }
    add(path);
  }

  [[nodiscard]] bool have_all_come(const Instruction& instruction, Lanes lanes) const {
    const Row& masks = warp_.operand(instruction, instruction.row_count - 1U);
    Lanes named = 0;
    for (Lanes left = lanes; left != 0; left &= left - 1) {
      const auto mask = static_cast<Lanes>(masks[first_of(left)]);
      if ((mask >> first_of(left) & 1) == 0) {
        warp_.fault(first_of(left), "it is not in the mask of its shuffle, vote or warp barrier");
      }
      named |= mask;
    }
    return (named & live_ & ~lanes) == 0;
  }

  Warp& warp_;
  const std::vector<Instruction>& code_;
  std::vector<Path> paths_;  // in the order of the code
  Lanes live_ = 0;
};

void run_block(Block& block, std::vector<Warp>& warps) {
  block.races.start_block();
  block.shared.histories.forget();
  std::ranges::fill(block.local, unset_byte);
  for (const Warp& warp : warps) warp.rows[block_row].fill(block.index);
  for (std::size_t start = 0;;) {
    std::size_t barrier = nowhere;
    for (Warp& warp : warps) {
      const unsigned count = std::min(warp_size, block.launch.threads - warp.index * warp_size);
      const std::size_t end = Paths(warp).run(start, ~Lanes{0} >> (warp_size - count));
      if (warp.index > 0 && end != barrier) {
        warp.fault(0, "divergent barrier: it and thread 0 do not reach the same one");
      }
      barrier = end;
    }
    if (barrier == nowhere) return;
    block.races.pass_barrier();
    start = barrier + 1;
  }
}

void fill_rows(const Warp& warp) {
  const Launch& launch = warp.block.launch;
  for (Row& row : warp.rows) row.fill(~std::uint64_t{0});
  for (const auto& [row, value] : launch.kernel->code.constants) warp.rows[row].fill(value);
  warp.rows[block_size_row].fill(launch.threads);
  warp.rows[grid_size_row].fill(launch.blocks);
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    warp.rows[lane_row][lane] = lane;
    warp.rows[thread_row][lane] = warp.index * warp_size + lane;
  }
}

}  // namespace

void execute(const Launch& launch) {
  Kernel& kernel = *launch.kernel;
  if (kernel.code.instructions.empty()) kernel.code = translate(kernel);
  const std::size_t shared_bytes = kernel.static_shared_bytes + launch.dynamic_shared_bytes;
  Block block{.launch = launch,
              .parameters = {parameter_window, launch.parameters},
              .shared = {shared_window, std::vector(shared_bytes, unset_byte)},
              .local = std::vector<std::byte>(kernel.code.local_bytes * launch.threads)};

  static auto& rows =
      *new std::vector<Row>;  // kept, since fresh pages cost more than most launches
  const std::size_t warp_count = (launch.threads + warp_size - 1) / warp_size;
  const std::size_t row_count = kernel.code.row_count;
  rows.resize(std::max(rows.size(), warp_count * row_count));
  std::vector<Warp> warps;
  for (unsigned index = 0; index < warp_count; ++index) {
    warps.push_back({block, index, std::span(rows).subspan(index * row_count, row_count)});
    fill_rows(warps.back());
  }
  for (; block.index < launch.blocks; ++block.index) run_block(block, warps);
}

void Warp::set(const Instruction& instruction, std::size_t k, const Row& __restrict values,
               Lanes lanes) const {
  Row& row = rows[instruction.rows[k]];
  for (std::uint64_t lane = 0; lane < warp_size; ++lane) {
    const std::uint64_t chosen = -(std::uint64_t{lanes} >> lane & 1);  // no branch, to vectorise
    row[lane] = (values[lane] & chosen) | (row[lane] & ~chosen);
  }
}

void Warp::fault(unsigned lane, std::string_view message) const {
  stop("kernel {}, block {}, thread {}: {}", block.launch.kernel->name, block.index,
       index * warp_size + lane, message);
}

Lanes lanes_where(const Row& predicate) {
  std::uint64_t lanes = 0;
  for (std::uint64_t lane = 0; lane < warp_size; ++lane) lanes |= (predicate[lane] & 1) << lane;
  return static_cast<Lanes>(lanes);
}

}  // namespace tercet::executor
