#include "kernels/hydro/walls.h"

#include <gmock/gmock.h>

namespace tercet::hydro {
namespace {

using ::testing::ElementsAre;

// The sources of the two ghosts below the mesh and the two above it, from low to high.
std::vector<int> sources(int kind, int axis, int cells) {
  const int points = real_points(kind, axis, cells);
  std::vector<int> found;
  for (const int ghost : {-2, -1, points, points + 1}) {
    found.push_back(ghost_source(kind, axis, cells, ghost));
  }
  return found;
}

TEST(HydroWalls, MirrorCellsVerticesAndNormalFluxes) {
  EXPECT_THAT(sources(CELL_FIELD, AXIS_X, 10), ElementsAre(1, 0, 9, 8));
  EXPECT_THAT(sources(Y_VELOCITY, AXIS_X, 10), ElementsAre(2, 1, 9, 8));
  EXPECT_THAT(sources(Y_FLUX, AXIS_Y, 10), ElementsAre(2, 1, 9, 8));
}

TEST(HydroWalls, SkipTheFirstRowOfAFluxAlongTheWall) {
  EXPECT_THAT(sources(X_FLUX, AXIS_Y, 10), ElementsAre(2, 1, 8, 7));
}

TEST(HydroWalls, FollowAGhostOfAGhostOnTwoCells) {
  EXPECT_THAT(sources(X_FLUX, AXIS_Y, 2), ElementsAre(0, 1, 0, 1));
}

}  // namespace
}  // namespace tercet::hydro
