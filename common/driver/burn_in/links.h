// The part of a burn-in that tries the links, with changing pairs of ranks.
#pragma once

#include "common/driver/burn_in/rounds.h"

namespace tercet {

// How many ways of pairing so many ranks are tried. Up to 32 ranks, they join every two.
int pairing_count(int ranks);

// In one of those. A rank that is left over is its own.
int partner_of(int rank, int ranks, int pairing);

// Every call is collective.
class LinkTrials {
 public:
  explicit LinkTrials(const Bench& bench) : bench_(bench), world_(bench.job.world) {}

  // In every pairing, known messages go there and back, and are timed and checked.
  void send_messages();

  // The pairs of one pairing share the problem, once and then while `goes_on`. They must get the
  // checksum that both get alone.
  void share_problem(int pairing, const std::string& lone_checksum,
                     const std::function<bool()>& goes_on);

  // Of the links to higher ranks.
  [[nodiscard]] std::vector<LinkRecord> records() const;

 private:
  void try_link(int other);

  const Bench& bench_;
  const Communicator& world_;
  std::map<int, LinkRecord> links_;  // by the other rank
  std::uint64_t turns_ = 0;          // which make each trial's messages new
};

}  // namespace tercet
