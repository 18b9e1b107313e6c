// A sparse matrix whose rows are dealt evenly to all ranks, whichever ranks made them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "common/halo/remote_values.h"
#include "common/mesh/adjacency.h"

namespace tercet::vms {

// The numbers of the rows that the ranks make, one rank after another. Collective.
struct RowRange {
  RowRange(Index own_count, const Communicator& world);

  Index first = 0;  // this rank's
  Index total = 0;
};

// A vector is held like the rows. Every call but the accessors is collective.
class SpreadMatrix {
 public:
  struct Row {
    double load = 0;                                // its entry of the right-hand side
    std::vector<std::pair<Index, double>> entries;  // by column, in the order of their sum
  };

  SpreadMatrix(std::span<const Row> own_rows, RowRange range, const Communicator& world);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const std::vector<double>& loads() const { return loads_; }

  [[nodiscard]] std::vector<double> times(const std::vector<double>& vector);

  // A vector's values in any rows.
  [[nodiscard]] std::vector<double> values_in(std::span<const Index> rows,
                                              std::span<const double> vector) const;

 private:
  [[nodiscard]] RemoteValues plan_for(std::span<const Index> rows) const;

  const Communicator& world_;
  Index size_;
  Index share_;  // the rows of each rank but the last few
  std::vector<double> loads_;
  Adjacency columns_;  // places in extended_, which has other ranks' values after our own
  std::vector<double> coefficients_;
  std::vector<double> extended_;
  std::unique_ptr<RemoteValues> halo_;
};

}  // namespace tercet::vms
