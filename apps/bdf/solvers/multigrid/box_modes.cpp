#include "apps/bdf/solvers/multigrid/box_modes.h"

#include "apps/bdf/solvers/line_modes.h"

namespace tercet::bdf {

Matrix extended_modes(const Span& span, const Basis& basis) {
  const auto cut = [&](std::size_t end) {
    return span.beyond[end] > 0 ? basis.size() - 2 : span.is_held[end] ? 1 : 0;
  };
  Line line{.lengths = {span.beyond[0], span.length, span.beyond[1]},
            .cut_first = cut(0),
            .cut_last = cut(1)};
  std::erase(line.lengths, 0.0);
  const Matrix found = line_modes(line, basis);
  const int wide = BDF_WIDE(basis.size()), count = found.columns();
  const int first = span.beyond[0] > 0 ? 0 : 1 + line.cut_first;  // the nodes left out before
  return {wide + 1, wide, [&](int i, int m) {
            if (i == wide) return m < count ? found(count, m) : 1;
            return m < count && i >= first && i < first + count ? found(i - first, m) : 0;
          }};
}

}  // namespace tercet::bdf
