// Sets of integers that can be united, each known by its least integer.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace tercet {

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void unite(int a, int b) {
    a = least_of(a);
    b = least_of(b);
    parent(std::max(a, b)) = std::min(a, b);
  }

  // For each integer, the least of its set.
  std::vector<int> least_members() && {
    for (int& above : parents_) above = parent(above);  // no parent follows its child
    return std::move(parents_);
  }

 private:
  int& parent(int member) { return parents_[static_cast<std::size_t>(member)]; }

  int least_of(int member) {
    while (parent(member) != member) member = parent(member) = parent(parent(member));
    return member;
  }

  std::vector<int> parents_;
};

}  // namespace tercet
