// The ranks of a job. Without MPI there is one.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "common/base/error.h"

namespace tercet {

bool mpi_is_built_in();

// Its name and version, or nothing in a build without one.
std::string mpi_library();

// The most values that one message, or all ranks of one gather, may hold. More are a RunError.
constexpr std::int64_t most_mpi_values = std::numeric_limits<int>::max();

// What one rank has sent to its neighbours and waited for, and the reductions that it has joined.
struct Traffic {
  double bytes = 0;
  double messages = 0;
  double wait_seconds = 0;
  double reductions = 0;
  double reduction_seconds = 0;
};

class Communicator {
 public:
  // Starts MPI if a launcher started several tasks, so a process may make only one.
  Communicator();
  // This rank as a job of its own.
  struct Alone {};
  explicit Communicator(Alone /*tag*/);
  // This rank and one that names it in turn, or this one alone if it names itself. Collective.
  Communicator(const Communicator& whole, int partner);
  ~Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  // The same, among the ranks that share this node.
  [[nodiscard]] int node_rank() const { return node_rank_; }
  [[nodiscard]] int node_size() const { return node_size_; }

  // Collective operations, whose results every rank gets. Floating-point sums depend on order and
  // belong to Reducer.
  void barrier() const;
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] double min(double value) const { return -max(-value); }
  [[nodiscard]] bool any(bool is_true) const { return max(is_true ? 1 : 0) > 0; }
  void sum(std::span<std::int64_t> values) const;
  [[nodiscard]] std::uint64_t wrapping_sum(std::uint64_t value) const;
  [[nodiscard]] std::string broadcast(std::string text, int from_rank = 0) const;

  // The values of each rank, one after another: for all ranks, for the root alone, or of and for
  // the ranks of this node. T is any type that can be copied as bytes.
  enum class To { all, root, node };
  template <class T>
  [[nodiscard]] std::vector<T> gather(std::span<const T> values, To whom = To::all) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (size_ == 1) return {values.begin(), values.end()};
    std::vector<T> all;
    gather_bytes(std::as_bytes(values), std::gcd(sizeof(T), sizeof(double)), whom,
                 [&](std::size_t bytes) {
                   all.resize(bytes / sizeof(T));
                   return all.data();
                 });
    return all;
  }
  template <class T>
  [[nodiscard]] std::vector<T> gather(const std::vector<T>& values, To whom = To::all) const {
    return gather(std::span(values), whom);
  }

  // Each rank's text, for the root alone.
  [[nodiscard]] std::vector<std::string> gather_texts(const std::string& text) const;

  // Sends each rank its list, and returns the lists that came, by sender.
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> exchange(std::vector<std::vector<T>> lists) const;

  // Runs work that may fail on some ranks only, and that makes no collective call after a point
  // where it may. If it does fail, all ranks throw the lowest one's error as a SharedError.
  void together(const std::function<void()>& work) const;

  // Adds all later traffic to a tally, until this is called with null.
  void count_traffic(Traffic* tally) const { tally_ = tally != nullptr ? tally : &uncounted_; }

  // The largest stop signal that any rank had noted by the last max() or sum(), which carry it
  // along. If there has been neither since the last call, this makes one.
  [[nodiscard]] int heard_stop_signal() const;

  // Ends all ranks at once.
  [[noreturn]] void abort(ExitStatus status) const;

 private:
  friend class Transfers;

  void find_place();

  // MPI counts in words of 1, 2, 4 or 8 bytes. `make_room` returns the place for so many bytes.
  void gather_bytes(std::span<const std::byte> bytes, std::size_t word, To whom,
                    const std::function<void*(std::size_t)>& make_room) const;

  // From a number for each rank, to a number from each.
  [[nodiscard]] std::vector<std::uint64_t> trade(const std::vector<std::uint64_t>& numbers) const;

  struct Handles;
  std::unique_ptr<Handles> handles_;
  mutable Traffic uncounted_;
  mutable Traffic* tally_ = &uncounted_;
  mutable int heard_signal_ = 0;
  mutable bool has_heard_ = false;
  int rank_ = 0;
  int size_ = 1;
  int node_rank_ = 0;
  int node_size_ = 1;
};

// Messages between ranks, with a tag and requests of their own, so that several sets can be under
// way at once. All ranks must make these in the same order.
class Transfers {
 public:
  // Values on their way to or from one rank. They must fill whole words of four bytes.
  struct Message {
    template <class T>
    Message(int other_rank, std::span<T> values)
        : rank(other_rank), bytes(std::as_writable_bytes(values)) {}

    int rank;
    std::span<std::byte> bytes;
  };

  explicit Transfers(const Communicator& world);
  Transfers(Transfers&&) noexcept;
  ~Transfers();

  // The values must stay in place until finish() has waited for them.
  void start(std::span<const Message> receives, std::span<const Message> sends);
  void finish();

 private:
  // A lone rank's messages, which match in order.
  static void deliver_to_self(std::span<const Message> receives, std::span<const Message> sends);

  struct Handles;
  std::unique_ptr<Handles> handles_;
};

template <class T>
std::vector<std::vector<T>> Communicator::exchange(std::vector<std::vector<T>> lists) const {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % 4 == 0);
  if (size_ == 1) return lists;
  std::vector<std::uint64_t> sizes(lists.size());
  for (std::size_t k = 0; k < lists.size(); ++k) sizes[k] = lists[k].size();
  sizes = trade(sizes);
  std::vector<std::vector<T>> received(lists.size());
  std::vector<Transfers::Message> receives, sends;
  for (int other = 0; other < size_; ++other) {
    const auto k = static_cast<std::size_t>(other);
    if (other == rank_) {
      received[k] = std::move(lists[k]);
      continue;
    }
    received[k].resize(sizes[k]);
    if (!received[k].empty()) receives.emplace_back(other, std::span(received[k]));
    if (!lists[k].empty()) sends.emplace_back(other, std::span(lists[k]));
  }
  Transfers transfers(*this);
  transfers.start(receives, sends);
  transfers.finish();
  return received;
}

}  // namespace tercet
