// A lone process never starts MPI, whose start-up is slow and can fail.
#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "common/base/communicator.h"
#include "common/base/launcher.h"
#include "common/base/stop_signals.h"
#include "common/base/stopwatch.h"

// MPI libraries leak, and to tell their leaks from ours takes LeakSanitizer ten seconds a start. So
// it checks only the processes that start no MPI.
#ifdef __SANITIZE_ADDRESS__
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __lsan_is_turned_off() {
  int has_started = 0;
  MPI_Initialized(&has_started);
  return has_started;
}
#endif

namespace tercet {
namespace {

// Every count that goes to MPI comes from here.
int as_count(std::size_t values) {
  if (values <= std::size_t{most_mpi_values}) return static_cast<int>(values);
  throw RunError(fmt::format("{} values must be sent at once, and MPI can count only {}", values,
                             most_mpi_values));
}

int words_in(const Transfers::Message& message) {
  return as_count(message.bytes.size() / sizeof(std::int32_t));
}

void reduce_in_place(void* values, int size, MPI_Datatype type, MPI_Op operation, MPI_Comm ranks,
                     Traffic& tally) {
  const Stopwatch waiting;
  MPI_Allreduce(MPI_IN_PLACE, values, size, type, operation, ranks);
  tally.reduction_seconds += waiting.seconds();
}

}  // namespace

bool mpi_is_built_in() { return true; }

std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string all = text.data();
  return all.substr(0, all.find_first_of(",\n"));
}

struct Communicator::Handles {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Comm node = MPI_COMM_NULL;
  int last_tag = 0;
};

Communicator::Communicator() : handles_(std::make_unique<Handles>()) {
  if (!may_have_fellow_tasks()) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  find_place();
}

Communicator::Communicator(const Communicator& whole, int partner)
    : handles_(std::make_unique<Handles>()) {
  if (whole.size() == 1) return;
  MPI_Comm_split(whole.handles_->world, std::min(whole.rank(), partner), whole.rank(),
                 &handles_->world);
  find_place();
}

void Communicator::find_place() {
  MPI_Comm_rank(handles_->world, &rank_);
  MPI_Comm_size(handles_->world, &size_);
  MPI_Comm_split_type(handles_->world, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &handles_->node);
  MPI_Comm_rank(handles_->node, &node_rank_);
  MPI_Comm_size(handles_->node, &node_size_);
}

Communicator::Communicator(Alone /*tag*/) : handles_(std::make_unique<Handles>()) {}

Communicator::~Communicator() {
  if (handles_->node == MPI_COMM_NULL) return;
  MPI_Comm_free(&handles_->node);
  handles_->world == MPI_COMM_WORLD ? MPI_Finalize() : MPI_Comm_free(&handles_->world);
}

void Communicator::barrier() const {
  if (size_ > 1) MPI_Barrier(handles_->world);
}

double Communicator::max(double value) const {
  ++tally_->reductions;
  if (size_ == 1) return value;
  std::array<double, 2> values{value, static_cast<double>(noted_stop_signal())};
  reduce_in_place(values.data(), 2, MPI_DOUBLE, MPI_MAX, handles_->world, *tally_);
  heard_signal_ = static_cast<int>(values[1]);
  has_heard_ = true;
  return values[0];
}

void Communicator::sum(std::span<std::int64_t> values) const {
  ++tally_->reductions;
  if (size_ == 1) return;
  const int count = as_count(values.size() + 1);
  std::vector<std::int64_t> all(values.begin(), values.end());
  all.push_back(noted_stop_signal());
  reduce_in_place(all.data(), count, MPI_INT64_T, MPI_SUM, handles_->world, *tally_);
  std::copy_n(all.begin(), values.size(), values.begin());
  has_heard_ = all.back() == 0;  // a sum of signals does not tell which they are
}

std::uint64_t Communicator::wrapping_sum(std::uint64_t value) const {
  ++tally_->reductions;
  if (size_ > 1) reduce_in_place(&value, 1, MPI_UINT64_T, MPI_SUM, handles_->world, *tally_);
  return value;
}

std::string Communicator::broadcast(std::string text, int from_rank) const {
  if (size_ == 1) return text;
  int length = as_count(text.size());
  MPI_Bcast(&length, 1, MPI_INT, from_rank, handles_->world);
  text.resize(static_cast<std::size_t>(length));
  MPI_Bcast(text.data(), length, MPI_CHAR, from_rank, handles_->world);
  return text;
}

void Communicator::gather_bytes(std::span<const std::byte> bytes, std::size_t word, To whom,
                                const std::function<void*(std::size_t)>& make_room) const {
  tally_->reductions += 2;  // of the counts, and of the values
  const Stopwatch waiting;
  MPI_Comm ranks = whom == To::node ? handles_->node : handles_->world;
  const std::uint64_t mine = bytes.size() / word;
  std::vector<std::uint64_t> sizes(static_cast<std::size_t>(whom == To::node ? node_size_ : size_));
  MPI_Allgather(&mine, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, ranks);
  std::vector<int> counts, offsets;
  std::size_t total = 0;
  for (const std::uint64_t size : sizes) {
    counts.push_back(as_count(size));
    offsets.push_back(as_count(total));
    total += size;
  }
  as_count(total);
  const std::array<MPI_Datatype, 4> words{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T};
  MPI_Datatype type = words.at(static_cast<std::size_t>(std::countr_zero(word)));
  void* all = whom != To::root || is_root() ? make_room(total * word) : nullptr;
  if (whom == To::root) {
    MPI_Gatherv(bytes.data(), as_count(mine), type, all, counts.data(), offsets.data(), type, 0,
                ranks);
  } else {
    MPI_Allgatherv(bytes.data(), as_count(mine), type, all, counts.data(), offsets.data(), type,
                   ranks);
  }
  tally_->reduction_seconds += waiting.seconds();
}

// In place, MPICH would take a time that grows as the square of the ranks.
std::vector<std::uint64_t> Communicator::trade(const std::vector<std::uint64_t>& numbers) const {
  std::vector<std::uint64_t> received(numbers.size());
  MPI_Alltoall(numbers.data(), 1, MPI_UINT64_T, received.data(), 1, MPI_UINT64_T, handles_->world);
  return received;
}

void Communicator::abort(ExitStatus status) const {
  if (size_ > 1) MPI_Abort(handles_->world, static_cast<int>(status));
  std::_Exit(static_cast<int>(status));
}

struct Transfers::Handles {
  const Communicator& world;
  int tag;
  std::vector<MPI_Request> requests;
};

Transfers::Transfers(const Communicator& world) {
  constexpr int largest_tag = 32767;  // that every MPI allows
  int& tag = world.handles_->last_tag;
  tag = tag % largest_tag + 1;
  handles_ = std::make_unique<Handles>(Handles{world, tag, {}});
}

Transfers::Transfers(Transfers&&) noexcept = default;
Transfers::~Transfers() = default;

void Transfers::start(std::span<const Message> receives, std::span<const Message> sends) {
  auto& [world, tag, requests] = *handles_;
  if (world.size() == 1) return deliver_to_self(receives, sends);
  const Stopwatch posting;
  for (const Message& message : receives) {
    const int words = words_in(message);
    MPI_Irecv(message.bytes.data(), words, MPI_INT32_T, message.rank, tag, world.handles_->world,
              &requests.emplace_back());
  }
  for (const Message& message : sends) {
    const int words = words_in(message);
    ++world.tally_->messages;
    world.tally_->bytes += static_cast<double>(message.bytes.size());
    MPI_Isend(message.bytes.data(), words, MPI_INT32_T, message.rank, tag, world.handles_->world,
              &requests.emplace_back());
  }
  world.tally_->wait_seconds += posting.seconds();
}

void Transfers::finish() {
  std::vector<MPI_Request>& requests = handles_->requests;
  if (handles_->world.size() == 1) return;
  const Stopwatch waiting;
  MPI_Waitall(as_count(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  handles_->world.tally_->wait_seconds += waiting.seconds();
  requests.clear();
}

}  // namespace tercet
