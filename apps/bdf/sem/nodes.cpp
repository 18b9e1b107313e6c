#include "apps/bdf/sem/nodes.h"

#include "common/reduce/checksum.h"

namespace tercet::bdf {

Nodes::Nodes(const HexTopology& topology, int degree)
    : topology_(topology), basis_(degree), positions_(topology.mesh().elements.size()) {}

Nodes::Nodes(const Nodes& finer, int degree) : Nodes(finer.topology_, degree) { finer_ = &finer; }

const std::vector<Point>& Nodes::positions(int element) const {
  std::vector<Point>& found = positions_[static_cast<std::size_t>(element)];
  if (!found.empty()) return found;
  if (finer_ == nullptr) {
    found = topology_.mesh().positions(topology_.element(element).number, basis_.nodes);
  } else {
    const Matrix along = finer_->basis_.interpolation(basis_.nodes);
    found = tensor_product({&along, &along, &along}, finer_->positions(element));
  }
  return found;
}

ElementPoint Nodes::first_copy(ElementPoint at) const {
  if (first_copies_.empty()) {
    first_copies_.reserve(place({elements(), 0}));
    std::vector<ElementPoint> copies;
    for_each_point([&](ElementPoint each) {
      topology_.find_copies(each, degree(), copies);
      first_copies_.push_back(copies.front());
    });
  }
  return first_copies_[place(at)];
}

double Nodes::random_value(ElementPoint at, std::uint64_t seed) const {
  const auto node = static_cast<std::uint64_t>(global_index(first_copy(at)));
  return static_cast<double>(mix_bits(node ^ mix_bits(seed + 1)) >> 11) * 0x1p-52 - 1;
}

std::string Nodes::name_of(int element) const {
  return "element " + std::to_string(topology_.mesh().tag_of(topology_.element(element).number));
}

}  // namespace tercet::bdf
