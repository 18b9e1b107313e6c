#include "apps/vms/setup/spread_matrix.h"

#include <unordered_map>
#include <utility>

#include "common/base/arithmetic.h"

namespace tercet::vms {

RowRange::RowRange(Index own_count, const Communicator& world) {
  std::vector<Index> counts(static_cast<std::size_t>(world.size()));
  counts[static_cast<std::size_t>(world.rank())] = own_count;
  world.sum(counts);
  first = std::accumulate(counts.begin(), counts.begin() + world.rank(), Index{0});
  total = std::accumulate(counts.begin(), counts.end(), Index{0});
}

SpreadMatrix::SpreadMatrix(std::span<const Row> own_rows, RowRange range, const Communicator& world)
    : world_(world), size_(range.total), share_(divide_up(size_, world.size())) {
  struct Entry {
    Index column;  // -1 for the load, which ends a row
    double value;
  };
  std::vector<std::vector<Entry>> lists(static_cast<std::size_t>(world.size()));
  for (Index number = range.first; const Row& row : own_rows) {
    std::vector<Entry>& list = lists[static_cast<std::size_t>(number++ / share_)];
    for (const auto& [column, value] : row.entries) list.push_back({column, value});
    list.push_back({-1, row.load});
  }

  const Index first = share_ * world.rank();
  const Index held = std::clamp<Index>(range.total - first, 0, share_);
  std::vector<Index> remote_rows;
  std::unordered_map<Index, Index> remote_places;
  const auto place_of = [&](Index column) {
    if (column >= first && column < first + held) return column - first;
    const auto [entry, is_new] = remote_places.try_emplace(column, held + std::ssize(remote_rows));
    if (is_new) remote_rows.push_back(column);
    return entry->second;
  };
  for (const std::vector<Entry>& list : world.exchange(std::move(lists))) {
    for (const auto [column, value] : list) {
      if (column < 0) {
        loads_.push_back(value);
        columns_.end_key();
      } else {
        coefficients_.push_back(value);
        columns_.items.push_back(static_cast<int>(place_of(column)));
      }
    }
  }
  halo_ = std::make_unique<RemoteValues>(plan_for(remote_rows));
}

RemoteValues SpreadMatrix::plan_for(std::span<const Index> rows) const {
  std::vector<RemoteValues::Address> addresses;
  addresses.reserve(rows.size());
  for (const Index row : rows) addresses.push_back({static_cast<int>(row / share_), row % share_});
  return {world_, addresses, [](Index place) { return static_cast<std::size_t>(place); }};
}

std::vector<double> SpreadMatrix::times(const std::vector<double>& vector) {
  const std::vector<double> remote = halo_->fetch(vector);
  extended_.assign(vector.begin(), vector.end());
  extended_.insert(extended_.end(), remote.begin(), remote.end());
  std::vector<double> product(loads_.size());
  for (std::size_t row = 0, entry = 0; row < product.size(); ++row) {
    double sum = 0;
    for (const int column : columns_[row])
      sum += coefficients_[entry++] * extended_[static_cast<std::size_t>(column)];
    product[row] = sum;
  }
  return product;
}

std::vector<double> SpreadMatrix::values_in(std::span<const Index> rows,
                                            std::span<const double> vector) const {
  return plan_for(rows).fetch(vector);
}

}  // namespace tercet::vms
