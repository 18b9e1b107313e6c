// Finding the boxes that hold a point, in a time that does not depend on how their sizes vary.
#pragma once

#include <functional>
#include <vector>

#include "common/base/point.h"

namespace tercet {

class BoxTree {
 public:
  struct Item {
    Bounds box;  // finite
    std::size_t number = 0;
  };

  explicit BoxTree(std::vector<Item> items);

  // Visits the numbers of the items, in no particular order.
  void for_each_at(Point point, const std::function<void(std::size_t)>& visit) const;

 private:
  // Node n holds the items [begin, end), and its halves are the nodes 2n + 1 and 2n + 2.
  struct Node {
    std::size_t number, begin, end;

    [[nodiscard]] bool is_leaf() const { return end - begin <= 8; }
    [[nodiscard]] std::size_t middle() const { return (begin + end) / 2; }
    [[nodiscard]] Node lower() const { return {2 * number + 1, begin, middle()}; }
    [[nodiscard]] Node upper() const { return {2 * number + 2, middle(), end}; }
  };

  void build(Node node);
  void search(Node node, Point point, const std::function<void(std::size_t)>& visit) const;

  std::vector<Item> items_;
  std::vector<Bounds> node_boxes_;
};

}  // namespace tercet
