// The parts of Communicator that do not depend on whether MPI is there.
#include "common/base/communicator.h"

#include <algorithm>
#include <new>
#include <optional>
#include <tuple>

#include "common/base/stop_signals.h"

namespace tercet {

void Communicator::together(const std::function<void()>& work) const {
  std::optional<Error> error;
  try {
    work();
  } catch (const Error& caught) {
    error = caught;
  } catch (const std::bad_alloc&) {
    error = RunError("out of memory");
  }
  const int failed_rank = size() - static_cast<int>(max(error ? size() - rank() : 0));
  if (failed_rank == size()) return;
  const double status = max(error && failed_rank == rank() ? static_cast<int>(error->status()) : 0);
  throw SharedError(static_cast<ExitStatus>(static_cast<int>(status)),
                    broadcast(error ? error->what() : "", failed_rank));
}

int Communicator::heard_stop_signal() const {
  if (size_ == 1) return noted_stop_signal();
  if (!has_heard_) std::ignore = max(0);
  has_heard_ = false;
  return heard_signal_;
}

std::vector<std::string> Communicator::gather_texts(const std::string& text) const {
  const std::vector<char> all = gather(std::span(text), To::root);
  std::vector<std::string> texts;
  for (auto next = all.begin();
       const std::size_t size : gather(std::vector{text.size()}, To::root)) {
    texts.emplace_back(next, next + static_cast<std::ptrdiff_t>(size));
    next += static_cast<std::ptrdiff_t>(size);
  }
  return texts;
}

void Transfers::deliver_to_self(std::span<const Message> receives, std::span<const Message> sends) {
  for (std::size_t k = 0; k < sends.size(); ++k) {
    std::ranges::copy(sends[k].bytes, receives[k].bytes.begin());
  }
}

}  // namespace tercet
