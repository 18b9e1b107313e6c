// Where a rank's values lie in an array of the whole mesh, and their way to and from a file.
//
// An item is what the array has per point or cell: one value, or several side by side. For a file,
// the ranks trade items until each holds a slab of consecutive ones, which it writes or reads in
// large pieces. No rank ever holds the whole array.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/base/communicator.h"
#include "common/base/types.h"

namespace tercet {

using ArrayShape = std::vector<Index>;  // the last axis runs fastest

Index size_of(const ArrayShape& shape);

// The part of an array between two indices of its first axis.
struct Slab {
  Index first = 0;
  Index end = 0;
};

// A rank's share of an array, in pieces of a few megabytes. All ranks get equally many, some empty.
std::vector<Slab> slabs_of(const ArrayShape& shape, int rank, int ranks);

class ArrayLayout {
 public:
  // This rank's items from `local` on are the whole array's from `global` on.
  struct Run {
    Index global;
    Index local;
    Index count;
  };
  // Fills a span with this rank's values from an index on, which lie within one run.
  using Source = std::function<void(Index first, std::span<double>)>;
  using Transfer = std::function<void(Slab, std::span<double>)>;

  // An item may be held several times, with the same values. One that no rank holds is zero.
  ArrayLayout() = default;
  ArrayLayout(ArrayShape shape, std::vector<Run> runs);
  // The global index of each local item, or -1 for one that is to be left out.
  static ArrayLayout scattered(Index size, std::span<const Index> globals);

  // The shape of an array with `width` values per item.
  [[nodiscard]] ArrayShape shape(Index width = 1) const;

  [[nodiscard]] ArrayLayout flattened() const { return {{size_of(shape_)}, runs_}; }

  // Both are collective, and call the function on each of this rank's slabs that is not empty.
  void to_slabs(const Communicator& world, Index width, const Source& source,
                const Transfer& write) const;
  void from_slabs(const Communicator& world, Index width, std::span<double> values,
                  const Transfer& read) const;

 private:
  [[nodiscard]] std::vector<Run> runs_in(Slab slab) const;
  [[nodiscard]] Index first_item(Index index) const;

  ArrayShape shape_{0};
  std::vector<Run> runs_;  // by global index
  Index longest_run_ = 0;
};

}  // namespace tercet
