#include "common/mesh/box_tree.h"

#include <algorithm>
#include <span>
#include <utility>

namespace tercet {

BoxTree::BoxTree(std::vector<Item> items) : items_(std::move(items)) {
  Node last{0, 0, items_.size()};
  while (!last.is_leaf()) last = last.upper();
  node_boxes_.resize(last.number + 1);
  build({0, 0, items_.size()});
}

void BoxTree::build(Node node) {
  const auto items = std::span(items_).subspan(node.begin, node.end - node.begin);
  Bounds starts;
  for (const Item& item : items) {
    node_boxes_[node.number].add(item.box.lower);
    node_boxes_[node.number].add(item.box.upper);
    starts.add(item.box.lower);
  }
  if (node.is_leaf()) return;
  const Point spread = starts.upper - starts.lower;
  const auto widest = static_cast<std::size_t>(std::ranges::max_element(spread) - spread.begin());
  std::ranges::nth_element(items, items.begin() + std::ssize(items) / 2, {},
                           [&](const Item& item) { return item.box.lower[widest]; });
  build(node.lower());
  build(node.upper());
}

void BoxTree::for_each_at(Point point, const std::function<void(std::size_t)>& visit) const {
  search({0, 0, items_.size()}, point, visit);
}

void BoxTree::search(Node node, Point point, const std::function<void(std::size_t)>& visit) const {
  if (!node_boxes_[node.number].holds(point)) return;
  if (node.is_leaf()) {
    for (std::size_t k = node.begin; k < node.end; ++k) {
      if (items_[k].box.holds(point)) visit(items_[k].number);
    }
  } else {
    search(node.lower(), point, visit);
    search(node.upper(), point, visit);
  }
}

}  // namespace tercet
