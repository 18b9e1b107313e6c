// PTX gives nearly every result a register of its own. One that is set and then used within a
// stretch of code that no branch enters can hand its row on after its last use.
#include "tests/cuda_executor/kernel.h"

namespace tercet::executor {
namespace {

struct Lifetime {
  bool is_used = false;
  bool is_brief = false;
  std::size_t last_use = 0;
};

// Sources come before results, as they do when the instruction runs.
template <class Visit>
void for_each_row(Instruction& instruction, Visit visit) {
  if (instruction.is_guarded) visit(instruction.guard, false);
  for (std::size_t k = instruction.row_count; k-- > 0;) {
    visit(instruction.rows[k], k < instruction.result_count && !instruction.is_guarded);
  }
}

std::vector<Lifetime> lifetimes_in(Code& code) {
  std::vector<bool> is_target(code.instructions.size());
  for (const Instruction& instruction : code.instructions) {
    if (instruction.flow == Flow::branch) is_target[instruction.offset] = true;
  }
  std::vector<Lifetime> lifetimes(code.row_count);
  std::size_t stretch_start = 0;
  for (std::size_t index = 0; index < code.instructions.size(); ++index) {
    if (is_target[index]) stretch_start = index;
    for_each_row(code.instructions[index], [&](std::uint32_t row, bool is_overwritten) {
      Lifetime& life = lifetimes[row];
      life = {true, life.is_used ? life.is_brief && life.last_use >= stretch_start : is_overwritten,
              index};
    });
  }
  return lifetimes;
}

}  // namespace

void share_rows(Code& code, const std::vector<bool>& holds_real) {
  std::vector<Lifetime> lifetimes = lifetimes_in(code);
  std::unordered_map<std::uint32_t, std::uint32_t> new_rows;
  for (code.row_count = 0; code.row_count < special_row_count; ++code.row_count) {
    new_rows[code.row_count] = code.row_count;
  }
  for (auto& [row, value] : code.constants) row = new_rows[row] = code.row_count++;

  // Reals keep apart from integers, which in an idle lane would be slow subnormal numbers.
  std::array<std::vector<std::uint32_t>, 2> spare_rows;
  for (std::size_t index = 0; index < code.instructions.size(); ++index) {
    std::vector<std::uint32_t> ended;
    for_each_row(code.instructions[index], [&](std::uint32_t& row, bool /*is_overwritten*/) {
      Lifetime& life = lifetimes[row];
      if (!new_rows.contains(row)) {
        std::vector<std::uint32_t>& spare = spare_rows[holds_real[row] ? 1 : 0];
        if (spare.empty() || !life.is_brief) spare.push_back(code.row_count++);
        new_rows[row] = spare.back();
        spare.pop_back();
      }
      if (life.last_use == index && std::exchange(life.is_brief, false)) ended.push_back(row);
      row = new_rows[row];
    });
    for (const std::uint32_t row : ended) {
      spare_rows[holds_real[row] ? 1 : 0].push_back(new_rows[row]);
    }
  }
}

}  // namespace tercet::executor
