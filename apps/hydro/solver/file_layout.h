// Where a block's points lie in an array of the whole mesh.
#pragma once

#include "apps/hydro/solver/block.h"
#include "common/io/fields.h"

namespace tercet::hydro {

inline Box points_of(const Block& block, Centre centre) {
  return centre == Centre::point ? block.vertices() : block.cells();
}

// Of the block's own cells or vertices, row by row.
inline ArrayLayout layout_of(const Block& block, Centre centre) {
  const Index extra = centre == Centre::point ? 1 : 0;
  const Index columns = block.grid().nx + extra;
  const Box box = points_of(block, centre);
  std::vector<ArrayLayout::Run> rows;
  for (int j = box.j0; j < box.j1; ++j) {
    rows.push_back({j * columns + box.i0, Index{j - box.j0} * width(box), width(box)});
  }
  return {{block.grid().ny + extra, columns}, std::move(rows)};
}

}  // namespace tercet::hydro
