// Communicator for a build without MPI: a single rank, which has no one to talk to.
#include <cstdlib>

#include "common/base/communicator.h"

namespace tercet {

bool mpi_is_built_in() { return false; }
std::string mpi_library() { return ""; }

struct Communicator::Handles {};

Communicator::Communicator() = default;
Communicator::Communicator(Alone /*tag*/) {}
Communicator::Communicator(const Communicator& /*whole*/, int /*partner*/) {}
Communicator::~Communicator() = default;

void Communicator::barrier() const {}
double Communicator::max(double value) const { return value; }
void Communicator::sum(std::span<std::int64_t> /*values*/) const {}
std::uint64_t Communicator::wrapping_sum(std::uint64_t value) const { return value; }
std::string Communicator::broadcast(std::string text, int /*from_rank*/) const { return text; }

void Communicator::gather_bytes(std::span<const std::byte> /*bytes*/, std::size_t /*word*/,
                                To /*whom*/,
                                const std::function<void*(std::size_t)>& /*make_room*/) const {}

std::vector<std::uint64_t> Communicator::trade(const std::vector<std::uint64_t>& numbers) const {
  return numbers;
}

void Communicator::abort(ExitStatus status) const { std::_Exit(static_cast<int>(status)); }

struct Transfers::Handles {};

Transfers::Transfers(const Communicator& /*world*/) {}
Transfers::Transfers(Transfers&&) noexcept = default;
Transfers::~Transfers() = default;

void Transfers::start(std::span<const Message> receives, std::span<const Message> sends) {
  deliver_to_self(receives, sends);
}

void Transfers::finish() {}

}  // namespace tercet
