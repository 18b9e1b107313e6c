#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "common/mesh/grid/decomposition.h"
#include "common/mesh/hex/hex_box.h"
#include "common/mesh/tet/box_tet_mesh.h"
#include "tests/support/text.h"

namespace tercet::testing {
namespace {

TEST(Decomposition, TilesTheMeshWithThickBlocksThatKnowTheirNeighbours) {
  EXPECT_TRUE(rc::check([] {
    const int nx = between(1, 200);
    const int ny = between(1, 200);
    const int ranks = between(1, 30);
    const Decomposition decomposition(nx, ny, ranks, 8);
    Index cells = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const Box block = decomposition.block(rank);
      cells += area(intersect(block, {0, nx, 0, ny}));
      RC_ASSERT(is_empty(block) == (rank >= decomposition.block_count()));
      if (is_empty(block)) continue;
      RC_ASSERT(width(block) >= std::min(nx, 8) && height(block) >= std::min(ny, 8));
      RC_ASSERT(block.i0 % 8 == 0 && block.j0 % 8 == 0);
      std::vector<int> within_reach;
      for (int other = 0; other < ranks; ++other) {
        if (other == rank) continue;
        RC_ASSERT(is_empty(intersect(block, decomposition.block(other))));
        if (!is_empty(intersect(grow(block, 8), decomposition.block(other)))) {
          within_reach.push_back(other);
        }
      }
      RC_ASSERT(decomposition.neighbours(rank) == within_reach);
    }
    RC_ASSERT(cells == Index{nx} * ny);
  }));
}

TEST(Decomposition, UsesEveryRankOnALargeMesh) {
  for (const int ranks : {2, 3, 4, 7, 12, 64}) {
    EXPECT_EQ(Decomposition(3840, 3840, ranks, 8).block_count(), ranks);
  }
  EXPECT_EQ(Decomposition(3840, 3840, 2, 8).rows(), 2);
  EXPECT_EQ(Decomposition(3840, 3840, 64, 8).columns(), 8);
}

TEST(Decomposition, CountsPastThirtyTwoBits) {
  const Decomposition decomposition(1'000'000'000, 900'000'001, 1000, 8);
  Index cells = 0;
  for (int rank = 0; rank < 1000; ++rank) cells += area(decomposition.block(rank));
  EXPECT_EQ(cells, 900'000'001'000'000'000);
}

TEST(Box, SubtractLeavesExactlyThePointsOutsideTheHole) {
  EXPECT_TRUE(rc::check([] {
    const Box whole{0, between(0, 9), 0, between(0, 9)};
    const Box hole{between(-2, 9), between(-2, 11), between(-2, 9), between(-2, 11)};
    const std::vector<Box> parts = subtract(whole, hole);
    for (const Box point : split({-2, 11, -2, 11}, 13, 13)) {
      const auto holds = [&](Box box) { return !is_empty(intersect(box, point)); };
      RC_ASSERT(std::ranges::count_if(parts, holds) == (holds(whole) && !holds(hole) ? 1 : 0));
    }
  }));
}

TEST(HugeMeshes, KeepTheirCountsOnAHundredThousandRanks) {
  constexpr int ranks = 100'000;
  const Decomposition blocks(3'000'001, 2'000'003, ranks, 8);
  const HexBox hexahedra{.elements = {5000, 4000, 3000}};
  const EvenSplit split{hexahedra.element_count(), ranks};
  Index cells = 0;
  Index elements = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    cells += area(blocks.block(rank));
    elements += split.size(rank);
    ASSERT_EQ(split.owner(split.first(rank + 1) - 1), rank);
  }
  EXPECT_EQ(cells, 6'000'011'000'003);
  EXPECT_EQ(blocks.neighbours(blocks.columns() + 1).size(), 8);
  EXPECT_EQ(elements, 60'000'000'000);

  BoxTetMesh tetrahedra({3001, 2000, 1999}, [](Point at) { return at; }, {});
  tetrahedra.split(ranks);
  const Index last = Index{1001} * 667 * 1000 - 1;
  std::vector<Tetrahedron> in_last;
  tetrahedra.block_elements(last, in_last);
  EXPECT_EQ(tetrahedra.first_element(last) + std::ssize(in_last), 71'987'988'000);
  EXPECT_EQ(in_last.back()[3], tetrahedra.node_count() - 1);
  EXPECT_GT(tetrahedra.owner(last), 0.98 * ranks);
  EXPECT_EQ(tetrahedra.blocks_of(tetrahedra.owner(last)).back(), last);
}

}  // namespace
}  // namespace tercet::testing
