// A list of integers for each of a range of keys, stored end to end.
#pragma once

#include <numeric>
#include <span>
#include <vector>

namespace tercet {

struct Adjacency {
  std::vector<int> first{0};  // key k has items[first[k], first[k + 1])
  std::vector<int> items;

  Adjacency() = default;

  // `list` is called twice with a function add(key, item), and must add the same pairs each time.
  template <class List>
  Adjacency(std::size_t keys, const List& list) : first(keys + 2) {
    list([&](int key, int /*item*/) { ++first[static_cast<std::size_t>(key) + 2]; });
    std::partial_sum(first.begin(), first.end(), first.begin());
    items.resize(static_cast<std::size_t>(first.back()));
    list([&](int key, int item) {
      items[static_cast<std::size_t>(first[static_cast<std::size_t>(key) + 1]++)] = item;
    });
    first.pop_back();
  }

  // Closes the list of the next key, after its items have been appended.
  void end_key() { first.push_back(static_cast<int>(items.size())); }

  [[nodiscard]] std::size_t size() const { return first.size() - 1; }

  [[nodiscard]] std::span<const int> operator[](std::size_t key) const {
    return {items.data() + first[key], items.data() + first[key + 1]};
  }
};

}  // namespace tercet
