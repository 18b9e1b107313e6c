// Where a block's points lie in an array of the whole mesh.
#pragma once

#include "apps/hydro/solver/block.h"
#include "common/io/fields.h"

namespace tercet::hydro {

// Of the block's own cells or vertices, whose row j begins at the local item row_start(box, j).
template <class RowStart>
ArrayLayout layout_of(const Block& block, Centre centre, const RowStart& row_start) {
  const Index extra = centre == Centre::point ? 1 : 0;
  const Index columns = block.grid().nx + extra;
  const Box box = centre == Centre::point ? block.vertices() : block.cells();
  std::vector<ArrayLayout::Run> rows;
  for (int j = box.j0; j < box.j1; ++j) {
    rows.push_back({j * columns + box.i0, row_start(box, j), width(box)});
  }
  return {{block.grid().ny + extra, columns}, std::move(rows)};
}

}  // namespace tercet::hydro
