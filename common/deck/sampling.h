// What an ensemble varies, and the values that its samples get.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/types.h"

namespace tercet {

// One --set KEY=VALUE.
struct Override {
  std::string key;
  std::string value;
  bool is_in_deck = false;  // a value of the deck's own ensemble
};

struct Variation {
  std::string key;
  std::string values;  // A,B,C or range(FIRST,LAST,COUNT) or uniform(LOW,HIGH) or normal(MEAN,SD)
  std::string origin;
  bool is_in_deck = false;

  bool operator==(const Variation& other) const {
    return key == other.key && values == other.values;
  }
};

constexpr Index most_samples = 100'000;

struct EnsembleRequest {
  std::vector<Variation> variations;  // none for a single run
  std::optional<Index> samples;
  std::optional<Index> seed;

  // The other's settings win. A list of its own sets the count, unless it gives that too.
  void merge(const EnsembleRequest& other);

  // Stops varying a key. With the last one go the count and the seed.
  void fix(const std::string& key);

  bool operator==(const EnsembleRequest&) const = default;
};

// Each sample's settings. Sample k takes item k of every list, and a draw that depends only on the
// seed, the key and k. Throws InputError.
std::vector<std::vector<Override>> draw_samples(const EnsembleRequest& request);

}  // namespace tercet
