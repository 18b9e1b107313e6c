#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "common/mesh/decomposition.h"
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

}  // namespace
}  // namespace tercet::testing
