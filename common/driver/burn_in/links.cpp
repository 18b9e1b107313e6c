#include "common/driver/burn_in/links.h"

#include <numeric>

#include "common/reduce/checksum.h"

namespace tercet {
namespace {

// The ranks that turn round the circle. With an even count, the last stays at its centre.
int circle_size(int ranks) { return ranks - 1 + ranks % 2; }

}  // namespace

int pairing_count(int ranks) { return ranks > 1 ? std::min(circle_size(ranks), 32) : 0; }

// A round-robin tournament, whose rounds are taken far apart, so that a rank meets many hosts.
int partner_of(int rank, int ranks, int pairing) {
  const Index size = circle_size(ranks);
  Index stride = size * 618 / 1000 + 1;
  while (std::gcd(stride, size) != 1) ++stride;
  const Index centre = pairing * stride % size;
  if (rank == size) return static_cast<int>(centre);
  if (rank == centre) return size < ranks ? static_cast<int>(size) : rank;
  return static_cast<int>((2 * centre + size - rank) % size);
}

void LinkTrials::send_messages() {
  for (int pairing = 0; pairing < pairing_count(world_.size()); ++pairing) {
    ++turns_;
    bench_.roll->begin(RollCall::waiting);
    world_.barrier();
    try_link(partner_of(world_.rank(), world_.size(), pairing));
  }
}

// The least time leaves out a rank that is only slow or late.
void LinkTrials::try_link(int other) {
  constexpr std::array<std::size_t, 2> words{64, 1 << 19};
  constexpr std::array trips{8, 3};
  Transfers transfers(world_);
  if (other == world_.rank()) return;
  bench_.roll->begin(other);
  LinkRecord& link = links_.try_emplace(other, LinkRecord{other}).first->second;
  for (std::size_t size = 0; size < words.size(); ++size) {
    std::vector<std::uint64_t> right(words[size]), in(words[size]);
    for (int trip = 0; trip < trips[size]; ++trip) {
      std::uint64_t seed = mix_bits(turns_ << 8 | static_cast<std::uint64_t>(trip));
      std::ranges::generate(right, [&] { return mix_bits(++seed); });
      std::vector<std::uint64_t> out = right;
      std::array<std::int32_t, 2> ready{};
      const auto trade = [&](std::span<const Transfers::Message> receives,
                             std::span<const Transfers::Message> sends) {
        transfers.start(receives, sends);
        transfers.finish();
      };
      const auto message = [&](auto values) {
        return std::array{Transfers::Message(other, values)};
      };
      trade(message(std::span(ready).first(1)), message(std::span(ready).last(1)));
      const Stopwatch clock;
      if (world_.rank() > other) trade(message(std::span(in)), {});
      trade({}, message(std::span(out)));
      if (world_.rank() < other) trade(message(std::span(in)), {});
      link.trips[size] = std::min(link.trips[size], clock.seconds());
      std::array<std::int32_t, 2> is_wrong{in != right ? 1 : 0, 0};
      trade(message(std::span(is_wrong).last(1)), message(std::span(is_wrong).first(1)));
      link.wrong_messages += (in != right ? 1 : 0) + (is_wrong[1] != 0 ? 1 : 0);
    }
  }
}

// A link that has already corrupted a message is left out, since it could crash the set-up.
void LinkTrials::share_problem(int pairing, const std::string& lone_checksum,
                               const std::function<bool()>& goes_on) {
  const int other = partner_of(world_.rank(), world_.size(), pairing);
  bench_.roll->begin(RollCall::waiting);
  const Communicator pair(world_, other);
  if (pair.size() == 1) return;
  bench_.roll->begin(other);
  LinkRecord& link = links_.at(other);
  const bool are_alike = pair.broadcast(lone_checksum) == lone_checksum && !lone_checksum.empty();
  if (pair.any(!are_alike || link.wrong_messages > 0)) return;
  try {
    const Rounds rounds(bench_, pair);
    do {
      const std::optional<Report> round = rounds.run({.count = bench_.device->shape().units}, true);
      if (!round) return;
      ++link.rounds;
      link.wrong_rounds += pair.any(round->checksum != lone_checksum) ? 1 : 0;
    } while (!pair.any(!goes_on()));
  } catch (const SharedError& error) {
    if (error.status() == ExitStatus::bad_input) return;  // the mesh is too small to share
    ++link.rounds;
    ++link.wrong_rounds;
  }
}

std::vector<LinkRecord> LinkTrials::records() const {
  std::vector<LinkRecord> higher;
  for (auto link = links_.upper_bound(world_.rank()); link != links_.end(); ++link)
    higher.push_back(link->second);
  return higher;
}

}  // namespace tercet
