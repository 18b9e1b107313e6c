// Loads, stores and atomics, and the checks of each.
#include <algorithm>
#include <cstring>
#include <map>

#include "tests/cuda_executor/environment.h"
#include "tests/cuda_executor/launch.h"

namespace tercet::executor {
namespace {

// One instruction's way to memory. It remembers the last region, which the next lane mostly shares.
class Port {
 public:
  Port(const Warp& warp, const Instruction& instruction, std::size_t bytes)
      : warp_(warp),
        instruction_(instruction),
        addresses_(warp.operand(instruction, instruction.result_count)),
        bytes_(bytes) {}

  // Checks a lane's address, and returns where its bytes are kept.
  [[gnu::always_inline]] std::byte* reach(unsigned lane) {
    lane_ = lane;
    address_ = addresses_[lane] + instruction_.offset;
    if (instruction_.is_shared) address_ = shared_window + static_cast<std::uint32_t>(address_);
    if ((address_ & (bytes_ - 1)) != 0) fault("misaligned access");
    if (address_ - start_ >= starts_) enter_region();
    return data_ + (address_ - start_);
  }

  // These check the access that reach() was last called for.
  [[gnu::always_inline]] void check_read() const {
    for_each_word([&](History& history) {
      if (is_unset(history)) fault("read of memory that was never set");
      return warp_.block.races.read(history, thread(), instruction_.use);
    });
  }

  [[gnu::always_inline]] void check_write(bool changes_value) const {
    for_each_word([&](History& history) {
      return warp_.block.races.write(history, thread(), instruction_.use,
                                     changes_value || is_unset(history));
    });
  }

  void check_atomic() const {
    for_each_word([&](History& history) {
      if (is_unset(history)) fault("atomic update of memory that was never set");
      return warp_.block.races.write(history, thread(), Use::atomic_write, true);
    });
  }

 private:
  [[nodiscard]] unsigned thread() const { return warp_.index * warp_size + lane_; }

  [[nodiscard]] bool is_unset(const History& history) const {
    return history.write.time == 0 && start_ == shared_window;
  }

  // A double's two words nearly always have one history, which is then checked once.
  template <class Check>
  [[gnu::always_inline]] void for_each_word(Check check) const {
    if (histories_ == nullptr) return;
    History* history = histories_ + (address_ - start_) / History::word_bytes;
    for (std::size_t done = 0; done < bytes_;) {
      const bool is_pair =
          bytes_ - done >= 8 && std::memcmp(history, history + 1, sizeof(History)) == 0;
      if (const Access* earlier = check(*history)) conflict(*earlier);
      if (is_pair) history[1] = history[0];
      history += is_pair ? 2 : 1;
      done += is_pair ? 8 : 4;
    }
  }

  void enter_region() {
    Block& block = warp_.block;
    const std::uint64_t window = address_ & window_mask;
    histories_ = nullptr;
    if (window == local_window) {
      const std::size_t size = block.launch.kernel->code.local_bytes;
      if (address_ - window + bytes_ > size) fault("access out of bounds");
      start_ = window;
      starts_ = 0;  // the next lane has its own
      data_ = &block.local[thread() * size];
      return;
    }
    Region* region = region_of_address();
    if (region == nullptr || !region->holds(address_, bytes_)) fault("access out of bounds");
    start_ = region->address;
    starts_ = region->bytes.size() - bytes_ + 1;
    data_ = region->bytes.data();
    if (window == parameter_window) return;
    region->histories.resize(region->bytes.size() / History::word_bytes + 1);
    histories_ = region->histories.data();
  }

  [[nodiscard]] Region* region_of_address() const {
    if ((address_ & window_mask) == shared_window) return &warp_.block.shared;
    if ((address_ & window_mask) == parameter_window) return &warp_.block.parameters;
    return region_at(address_);
  }

  [[noreturn, gnu::cold]] void fault(std::string_view what) const {
    std::string place = fmt::format("{:#x}, which is in no allocation", address_);
    if ((address_ & window_mask) == local_window) {
      place = fmt::format("offset {} of local memory", address_ - local_window);
    } else if (const Region* region = region_of_address()) {
      const std::map<std::uint64_t, const char*> names{{0, "pinned"},
                                                       {shared_window, "shared"},
                                                       {parameter_window, "parameter"},
                                                       {device_window, "global"}};
      place = fmt::format("offset {} of {} bytes of {} memory",
                          static_cast<std::int32_t>(address_ - region->address),
                          region->bytes.size(), names.at(address_ & window_mask));
    }
    warp_.fault(lane_, fmt::format("{}: {} bytes at {}", what, bytes_, place));
  }

  [[noreturn, gnu::cold]] void conflict(const Access& earlier) const {
    if (earlier.use == Use::read_only || instruction_.use == Use::read_only) {
      fault("the launch both writes this and reads it as read-only (ld.global.nc)");
    }
    fault(fmt::format("race between its {} and a {} by block {}, thread {}{}",
                      instruction_.use < Use::atomic_write ? "read" : "write",
                      earlier.use < Use::atomic_write ? "read" : "write",
                      warp_.block.races.block_of(earlier), earlier.thread % Access::several_lanes,
                      earlier.thread >= Access::several_lanes ? " or others" : ""));
  }

  const Warp& warp_;
  const Instruction& instruction_;
  const Row& addresses_;
  std::size_t bytes_;
  unsigned lane_ = 0;
  std::uint64_t address_ = 0;
  std::uint64_t start_ = 0;
  std::uint64_t starts_ = 0;  // how many addresses from start_ on an access may begin at
  std::byte* data_ = nullptr;
  History* histories_ = nullptr;  // null for memory that no other thread can write
};

template <class T, std::size_t count>
void load(Warp& warp, const Instruction& instruction, Lanes lanes) {
  Port port(warp, instruction, count * sizeof(T));
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = first_of(lanes);
    std::array<T, count> values;
    std::memcpy(values.data(), port.reach(lane), sizeof values);
    port.check_read();
    for (std::size_t k = 0; k < count; ++k)
      warp.rows[instruction.rows[k]][lane] = to_bits(values[k]);
  }
}

template <class T, std::size_t count>
void store(Warp& warp, const Instruction& instruction, Lanes lanes) {
  Port port(warp, instruction, count * sizeof(T));
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = first_of(lanes);
    std::array<T, count> values;
    for (std::size_t k = 0; k < count; ++k) {
      values[k] = from_bits<T>(warp.operand(instruction, k + 1)[lane]);
    }
    std::byte* place = port.reach(lane);
    port.check_write(std::memcmp(place, values.data(), sizeof values) != 0);
    std::memcpy(place, values.data(), sizeof values);
  }
}

// atom, and red, which has no result. The update's last argument is cas's new value.
template <class T, class Update>
void update(Warp& warp, const Instruction& instruction, Lanes lanes) {
  Port port(warp, instruction, sizeof(T));
  if (!instruction.is_shared) warp.block.races.pass_atomic();
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = first_of(lanes);
    std::byte* place = port.reach(lane);
    port.check_atomic();
    T old;
    std::memcpy(&old, place, sizeof old);
    const T value =
        Update()(old, from_bits<T>(warp.operand(instruction, instruction.result_count + 1U)[lane]),
                 from_bits<T>(warp.operand(instruction, instruction.row_count - 1U)[lane]));
    std::memcpy(place, &value, sizeof value);
    if (instruction.result_count > 0) warp.rows[instruction.rows[0]][lane] = to_bits(old);
  }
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
