// One rank's part of a conforming mesh of hexahedra, which knows no degree.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/base/point.h"
#include "common/base/types.h"

namespace tercet {

// An element has the directions r, s and t, numbered 0 to 2. Face 2a lies at -1 along direction a,
// and face 2a + 1 at 1. A grid of points in it is numbered with r fastest.
struct HexElement {
  static constexpr int inner_face = -1;  // periodic faces are inner too

  Index number = 0;  // in the whole mesh, from 0
  int rank = 0;
  std::array<int, 6> faces{};  // each face's place in HexMesh::face_names, or inner_face
  // A name for each point of a 4 x 4 x 4 grid, which is the same on every rank for all the points
  // that meet, across periodic faces too. Two points along an edge tell which way it runs.
  std::array<Index, 64> classes{};
};

struct HexMesh {
  Index element_count = 0;  // of all ranks
  int own_count = 0;
  // This rank's in order of number, and then all others that share a class with one of those.
  std::vector<HexElement> elements;
  std::vector<std::string> face_names;  // of the whole mesh, in order

  // Where the element of this number has a grid of points. `nodes` are their coordinates along each
  // direction, which run from -1 to 1.
  std::function<std::vector<Point>(Index number, std::span<const double> nodes)> positions;

  // The number by which its file, or else a count from 1, knows an element.
  std::function<Index(Index number)> tag_of = [](Index number) { return number + 1; };
};

}  // namespace tercet
