// Copying a distributed array into another layout, as in a transpose.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "common/device/reals.h"
#include "common/halo/halo_exchange.h"

namespace tercet {

// An element of some rank's array.
struct Place {
  int rank = 0;
  Index address = 0;
};

// The copies that concern this rank.
class Moves {
 public:
  explicit Moves(int rank) : rank_(rank) {}

  // At least one of the places is this rank's, and only that address is used. Two ranks must add
  // the moves between them in the same order.
  void add(Place from, Place to);

 private:
  friend class Redistribution;

  int rank_;
  std::vector<std::pair<int, int>> local_;  // addresses, from and to
  std::map<int, HaloLink> links_;
};

class Redistribution {
 public:
  Redistribution(Device& device, const Communicator& world, Precision precision,
                 const Moves& moves);

  // Collective. The copies within a rank overlap the messages.
  void run(Reals& from, Reals& to, const Halt& halt = {});

 private:
  static std::vector<int> local_pairs_of(const Moves& moves);

  Device& device_;
  Buffer<int> local_;
  Either<HaloExchangeOf> halo_;
};

}  // namespace tercet
