// Loads, stores and atomics, and the checks of each.
#include <algorithm>
#include <cstring>
#include <functional>
#include <map>

#include "tests/cuda_executor/environment.h"
#include "tests/cuda_executor/launch.h"

namespace tercet::executor {
namespace {

Region* region_of(Block& block, std::uint64_t address) {
  if ((address & window_mask) == shared_window) return &block.shared;
  if ((address & window_mask) == parameter_window) return &block.parameters;
  return region_at(address);
}

// One lane's access.
struct Request {
  const Warp& warp;
  unsigned lane;
  std::uint64_t address;
  std::size_t bytes;
};

[[noreturn, gnu::noinline]] void fault(Request request, std::string_view what) {
  const auto& [warp, lane, address, bytes] = request;
  std::string place = fmt::format("{:#x}, which is in no allocation", address);
  if ((address & window_mask) == local_window) {
    place = fmt::format("offset {} of local memory", address - local_window);
  } else if (const Region* region = region_of(warp.block, address)) {
    const std::map<std::uint64_t, const char*> names{{0, "pinned"},
                                                     {shared_window, "shared"},
                                                     {parameter_window, "parameter"},
                                                     {device_window, "global"}};
    place = fmt::format("offset {} of {} bytes of {} memory",
                        static_cast<std::int32_t>(address - region->address), region->bytes.size(),
                        names.at(address & window_mask));
  }
  warp.fault(lane, fmt::format("{}: {} bytes at {}", what, bytes, place));
}

[[noreturn, gnu::noinline]] void conflict(Request request, Use use, const Access& earlier) {
  if (use == Use::read_only || earlier.use == Use::read_only) {
    fault(request, "the launch both writes this and reads it as read-only (ld.global.nc)");
  }
  fault(request, fmt::format("race between its {} and a {} by block {}, thread {}{}",
                             use < Use::atomic_write ? "read" : "write",
                             earlier.use < Use::atomic_write ? "read" : "write",
                             request.warp.block.races.block_of(earlier),
                             earlier.thread % Access::several_lanes,
                             earlier.thread >= Access::several_lanes ? " or others" : ""));
}

// The memory that an access falls in, which the next lane's mostly does too.
struct Reach {
  std::uint64_t start = 0;
  std::uint64_t valid_offsets = 0;
  std::byte* data = nullptr;
  std::size_t thread_stride = 0;   // for local memory, of which each thread has its own
  Histories* histories = nullptr;  // null for memory that no other thread can write
};

[[gnu::noinline]] Reach reach_of(Request request) {
  const auto& [warp, lane, address, bytes] = request;
  if ((address & window_mask) == local_window) {
    const std::size_t size = warp.block.launch.kernel->code.local_bytes;
    if (address - local_window + bytes > size) fault(request, "access out of bounds");
    return {local_window, size - bytes + 1, warp.block.local.data(), size};
  }
  Region* region = region_of(warp.block, address);
  if (region == nullptr || !region->holds(address, bytes)) fault(request, "access out of bounds");
  Reach reach{region->address, region->bytes.size() - bytes + 1, region->bytes.data()};
  if (region != &warp.block.parameters) {
    region->histories.cover(region->bytes.size());
    reach.histories = &region->histories;
  }
  return reach;
}

enum class Kind { load, store, update };

// Checks each lane's access. `transfer` makes it, and returns whether it changed the memory.
template <Kind kind, std::size_t bytes, class Transfer>
[[gnu::flatten]] void for_each_lane(const Warp& warp, const Instruction& instruction, Lanes lanes,
                                    const Transfer& transfer) {
  const Row& addresses = warp.operand(instruction, instruction.result_count);
  const std::uint64_t window = instruction.is_shared ? shared_window : 0;
  const std::uint64_t address_bits = instruction.is_shared ? 0xffffffff : ~std::uint64_t{0};
  const Use use = kind == Kind::update ? Use::atomic_write : instruction.use;
  const RaceFinder& races = warp.block.races;
  const unsigned first_thread = warp.index * warp_size;
  for (Reach reach; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = first_of(lanes);
    const unsigned thread = first_thread + lane;
    const std::uint64_t address = window + ((addresses[lane] + instruction.offset) & address_bits);
    const auto request = [&] { return Request{warp, lane, address, bytes}; };
    if (address % bytes != 0) fault(request(), "misaligned access");
    if (address - reach.start >= reach.valid_offsets) [[unlikely]]
      reach = reach_of(request());
    const std::size_t offset = address - reach.start;
    const bool has_changed = transfer(lane, reach.data + thread * reach.thread_stride + offset);
    if (reach.histories == nullptr) continue;
    reach.histories->template for_each<bytes>(offset, [&](History& history) {
      const bool is_unset = history.write.time == 0 && reach.start == shared_window;
      if (kind != Kind::store && is_unset) fault(request(), "read of memory that was never set");
      const Access* earlier = kind == Kind::load
                                  ? races.read(history, thread, use)
                                  : races.write(history, thread, use, has_changed || is_unset);
      if (earlier != nullptr) conflict(request(), use, *earlier);
    });
  }
}

template <std::size_t count>
std::array<Row*, count> rows_from(const Warp& warp, const Instruction& instruction,
                                  std::size_t first) {
  std::array<Row*, count> rows;
  for (std::size_t k = 0; k < count; ++k) rows[k] = &warp.rows[instruction.rows[first + k]];
  return rows;
}

template <class T, std::size_t count>
void load(Warp& warp, const Instruction& instruction, Lanes lanes) {
  for_each_lane<Kind::load, count * sizeof(T)>(
      warp, instruction, lanes,
      [rows = rows_from<count>(warp, instruction, 0)](unsigned lane, const std::byte* place) {
        std::array<T, count> values;
        std::memcpy(values.data(), place, sizeof values);
        for (std::size_t k = 0; k < count; ++k) (*rows[k])[lane] = to_bits(values[k]);
        return false;
      });
}

template <class T, std::size_t count>
void store(Warp& warp, const Instruction& instruction, Lanes lanes) {
  for_each_lane<Kind::store, count * sizeof(T)>(
      warp, instruction, lanes,
      [rows = rows_from<count>(warp, instruction, 1)](unsigned lane, std::byte* place) {
        std::array<T, count> values;
        for (std::size_t k = 0; k < count; ++k) values[k] = from_bits<T>((*rows[k])[lane]);
        const bool changes = std::memcmp(place, values.data(), sizeof values) != 0;
        std::memcpy(place, values.data(), sizeof values);
        return changes;
      });
}

// atom, and red, which has no result. The update's last argument is cas's new value.
template <class T, class Update>
void update(Warp& warp, const Instruction& instruction, Lanes lanes) {
  if (!instruction.is_shared) warp.block.races.pass_atomic();
  const Row& operands = warp.operand(instruction, instruction.result_count + 1U);
  const Row& last_operands = warp.operand(instruction, instruction.row_count - 1U);
  const std::function transfer = [&](unsigned lane, std::byte* place) {  // one loop serves all
    T old;
    std::memcpy(&old, place, sizeof old);
    const T value = Update()(old, from_bits<T>(operands[lane]), from_bits<T>(last_operands[lane]));
    std::memcpy(place, &value, sizeof value);
    if (instruction.result_count > 0) warp.rows[instruction.rows[0]][lane] = to_bits(old);
    return true;
  };
  for_each_lane<Kind::update, sizeof(T)>(warp, instruction, lanes, transfer);
}

using Actions = std::map<std::string, Instruction::Action>;

template <class T>
void add_transfers(Actions& actions, const std::string& type) {
  using Bits = std::make_unsigned_t<T>;
  actions["ld" + type] = load<T, 1>;
  actions["ld.v2" + type] = load<T, 2>;
  actions["ld.v4" + type] = load<T, 4>;
  actions["st" + type] = store<Bits, 1>;
  actions["st.v2" + type] = store<Bits, 2>;
  actions["st.v4" + type] = store<Bits, 4>;
}

template <class T>
void add_updates(Actions& actions, const std::string& type) {
  const auto add = [&]<class Update>(const char* name, Update /*update*/) {
    actions[name + type] = update<T, Update>;
  };
  if constexpr (std::is_integral_v<T>) {
    add("atom.add", [](T old, T a, T) { return from_bits<T>(to_bits(old) + to_bits(a)); });
    add("atom.min", [](T old, T a, T) { return std::min(old, a); });
    add("atom.max", [](T old, T a, T) { return std::max(old, a); });
  } else {
    add("atom.add", [](T old, T a, T) { return old + a; });
  }
  if constexpr (std::is_unsigned_v<T>) {
    add("atom.inc", [](T old, T a, T) { return old >= a ? 0 : old + 1; });
    add("atom.and", [](T old, T a, T) { return old & a; });
    add("atom.or", [](T old, T a, T) { return old | a; });
    add("atom.xor", [](T old, T a, T) { return old ^ a; });
    add("atom.exch", [](T, T a, T) { return a; });
    add("atom.cas", [](T old, T a, T b) { return old == a ? b : old; });
  }
}

Actions make_actions() {
  Actions actions;
  for (const std::string letter : {".b", ".u", ".f"}) {
    add_transfers<std::uint8_t>(actions, letter + "8");
    add_transfers<std::uint16_t>(actions, letter + "16");
    add_transfers<std::uint32_t>(actions, letter + "32");
    add_transfers<std::uint64_t>(actions, letter + "64");
  }
  add_transfers<std::int8_t>(actions, ".s8");
  add_transfers<std::int16_t>(actions, ".s16");
  add_transfers<std::int32_t>(actions, ".s32");
  add_transfers<std::uint64_t>(actions, ".s64");
  for (const std::string letter : {".b", ".u"}) {
    add_updates<std::uint32_t>(actions, letter + "32");
    add_updates<std::uint64_t>(actions, letter + "64");
  }
  add_updates<std::int32_t>(actions, ".s32");
  add_updates<std::int64_t>(actions, ".s64");
  add_updates<float>(actions, ".f32");
  add_updates<double>(actions, ".f64");
  return actions;
}

// Spaces that the address itself tells, scopes, and hints for the caches.
bool changes_nothing(std::string_view word) {
  constexpr std::array words{".global", ".local", ".const", ".param", ".weak",
                             ".cta",    ".gpu",   ".sys",   ".ca",    ".cg",
                             ".cs",     ".lu",    ".cv",    ".wb",    ".wt"};
  return std::ranges::find(words, word) != words.end() || word.starts_with(".L1::") ||
         word.starts_with(".L2::") || word.starts_with(".param::");
}

}  // namespace

bool decode_access(std::string_view opcode, Instruction& instruction) {
  static const Actions& actions =
      *new Actions(make_actions());  // a kernel may run while statics end
  const bool is_load = opcode.starts_with("ld");
  instruction.use = is_load ? Use::read : Use::write;
  std::string key;
  while (!opcode.empty()) {
    const std::string_view word = opcode.substr(0, opcode.find('.', 1));
    opcode.remove_prefix(word.size());
    if (word == ".shared" || word == ".shared::cta") {
      instruction.is_shared = true;
    } else if (word == ".nc") {
      instruction.use = Use::read_only;
    } else if (word == ".relaxed" || word == ".volatile") {
      instruction.use = is_load ? Use::relaxed_read : Use::atomic_write;
    } else if (!changes_nothing(word)) {
      key += word == "red" ? "atom" : word == "ldu" ? "ld" : word;
    }
  }
  if (actions.contains(key)) instruction.action = actions.at(key);
  return actions.contains(key);
}

}  // namespace tercet::executor
