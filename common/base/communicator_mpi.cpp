// A lone process never starts MPI, whose start-up is slow and can fail.
#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "common/base/communicator.h"
#include "common/base/launcher.h"
#include "common/base/stopwatch.h"

// Extensions of Open MPI and MPICH. Where a library lacks one, its address is null.
// NOLINTBEGIN(readability-identifier-naming, readability-redundant-declaration)
extern "C" [[gnu::weak]] int MPIX_Query_cuda_support();
extern "C" [[gnu::weak]] int MPIX_Query_hip_support();
extern "C" [[gnu::weak]] int MPIX_Query_rocm_support();
// NOLINTEND(readability-identifier-naming, readability-redundant-declaration)

namespace tercet {
namespace {

template <class T>
int count(std::span<T> values) {
  return static_cast<int>(values.size());
}

int words_in(const Transfers::Message& message) {
  return static_cast<int>(message.bytes.size() / sizeof(std::int32_t));
}

void reduce_in_place(void* values, int size, MPI_Datatype type, MPI_Op operation, MPI_Comm ranks,
                     Traffic& tally) {
  const Stopwatch waiting;
  MPI_Allreduce(MPI_IN_PLACE, values, size, type, operation, ranks);
  tally.reduction_seconds += waiting.seconds();
}

// Where each rank's values begin, and then their end.
std::vector<int> offsets_of(const std::vector<int>& counts) {
  std::vector<int> offsets(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), offsets.begin() + 1);
  return offsets;
}

}  // namespace

bool mpi_is_built_in() { return true; }

struct Communicator::Handles {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Comm node = MPI_COMM_NULL;
  int last_tag = 0;
};

Communicator::Communicator() : handles_(std::make_unique<Handles>()) {
  if (!may_have_fellow_tasks()) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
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
  MPI_Finalize();
}

void Communicator::barrier() const {
  if (size_ > 1) MPI_Barrier(handles_->world);
}

double Communicator::max(double value) const {
  ++tally_->reductions;
  if (size_ > 1) reduce_in_place(&value, 1, MPI_DOUBLE, MPI_MAX, handles_->world, *tally_);
  return value;
}

void Communicator::sum(std::span<std::int64_t> values) const {
  ++tally_->reductions;
  if (size_ == 1) return;
  reduce_in_place(values.data(), count(values), MPI_INT64_T, MPI_SUM, handles_->world, *tally_);
}

std::uint64_t Communicator::wrapping_sum(std::uint64_t value) const {
  ++tally_->reductions;
  if (size_ > 1) reduce_in_place(&value, 1, MPI_UINT64_T, MPI_SUM, handles_->world, *tally_);
  return value;
}

std::string Communicator::broadcast(std::string text, int from_rank) const {
  if (size_ == 1) return text;
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, from_rank, handles_->world);
  text.resize(static_cast<std::size_t>(length));
  MPI_Bcast(text.data(), length, MPI_CHAR, from_rank, handles_->world);
  return text;
}

std::vector<double> Communicator::gather(std::span<const double> values) const {
  if (size_ == 1) return {values.begin(), values.end()};
  tally_->reductions += 2;  // of the counts, and of the values
  const Stopwatch waiting;
  const int mine = count(values);
  std::vector<int> counts(static_cast<std::size_t>(size_));
  MPI_Allgather(&mine, 1, MPI_INT, counts.data(), 1, MPI_INT, handles_->world);
  const std::vector<int> offsets = offsets_of(counts);
  std::vector<double> all(static_cast<std::size_t>(offsets.back()));
  MPI_Allgatherv(values.data(), mine, MPI_DOUBLE, all.data(), counts.data(), offsets.data(),
                 MPI_DOUBLE, handles_->world);
  tally_->reduction_seconds += waiting.seconds();
  return all;
}

std::vector<std::string> Communicator::gather_at_root(const std::string& text) const {
  if (size_ == 1) return {text};
  const int mine = count(std::span(text));
  std::vector<int> counts(static_cast<std::size_t>(is_root() ? size_ : 0));
  MPI_Gather(&mine, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, handles_->world);
  const std::vector<int> offsets = offsets_of(counts);
  std::string all(static_cast<std::size_t>(offsets.back()), ' ');
  MPI_Gatherv(text.data(), mine, MPI_CHAR, all.data(), counts.data(), offsets.data(), MPI_CHAR, 0,
              handles_->world);
  std::vector<std::string> texts;
  texts.reserve(counts.size());
  for (std::size_t k = 0; k < counts.size(); ++k)
    texts.emplace_back(all.begin() + offsets[k], all.begin() + offsets[k + 1]);
  return texts;
}

std::vector<std::byte> Communicator::gather_on_node(std::span<const std::byte> bytes) const {
  if (size_ == 1) return {bytes.begin(), bytes.end()};
  std::vector<std::byte> all(bytes.size() * static_cast<std::size_t>(node_size_));
  MPI_Allgather(bytes.data(), count(bytes), MPI_BYTE, all.data(), count(bytes), MPI_BYTE,
                handles_->node);
  return all;
}

std::vector<std::vector<double>> Communicator::exchange(
    std::vector<std::vector<double>> lists) const {
  if (size_ == 1) return lists;
  // In place, MPICH would take a time that grows as the square of the ranks.
  std::vector<std::uint64_t> sent_sizes(lists.size()), sizes(lists.size());
  std::ranges::transform(lists, sent_sizes.begin(), &std::vector<double>::size);
  MPI_Alltoall(sent_sizes.data(), 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, handles_->world);
  std::vector<std::vector<double>> received(lists.size());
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

// Cray's library and MVAPICH may lack the query, and do so when a variable asks them to.
std::optional<bool> Communicator::takes_memory_of(std::string_view backend) const {
  if (size_ == 1) return false;
  for (const auto& [kind, query] : {std::pair{"cuda", &MPIX_Query_cuda_support},
                                    {"hip", &MPIX_Query_hip_support},
                                    {"hip", &MPIX_Query_rocm_support}}) {
    if (backend == kind && query != nullptr) return query() == 1;
  }
  for (const char* name :
       {"MPICH_GPU_SUPPORT_ENABLED", backend == "hip" ? "MV2_USE_ROCM" : "MV2_USE_CUDA"}) {
    if (const char* value = std::getenv(name)) return std::string_view(value) == "1";
  }
  return std::nullopt;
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
  for (const Message& message : receives) {
    MPI_Irecv(message.bytes.data(), words_in(message), MPI_INT32_T, message.rank, tag,
              world.handles_->world, &requests.emplace_back());
  }
  for (const Message& message : sends) {
    ++world.tally_->messages;
    world.tally_->bytes += static_cast<double>(message.bytes.size());
    MPI_Isend(message.bytes.data(), words_in(message), MPI_INT32_T, message.rank, tag,
              world.handles_->world, &requests.emplace_back());
  }
}

void Transfers::finish() {
  std::vector<MPI_Request>& requests = handles_->requests;
  if (handles_->world.size() == 1) return;
  const Stopwatch waiting;
  MPI_Waitall(count(std::span(requests)), requests.data(), MPI_STATUSES_IGNORE);
  handles_->world.tally_->wait_seconds += waiting.seconds();
  requests.clear();
}

}  // namespace tercet
