// Making Nek .re2 files. Corners, edges, faces and elements are numbered as in the format, from 1.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/base/point.h"

namespace tercet::testing {

struct Re2Curve {
  int side = 0;  // an edge, or a face for 's'
  char code = 'm';
  std::array<double, 5> p{};  // 'm': the midpoint; 's': the centre and radius; 'C': the radius
};

struct Re2Boundary {
  std::string code;           // if empty, the face has no record
  std::array<double, 5> p{};  // "P": the partner's element and face; "MSH": the number, last
};

struct Re2Element {
  std::array<Point, 8> corners{};  // round t = -1, and then round t = 1
  std::vector<Re2Curve> curves;
  std::array<Re2Boundary, 6> velocity, scalar;  // on the faces s-, r+, s+, r-, t- and t+
};

struct Re2Mesh {
  std::vector<Re2Element> elements;
  int dimension = 3;            // 2 leaves out z, corners 5 to 8, and faces 5 and 6
  std::size_t solid_count = 0;  // of the last elements
};

struct Re2Format {
  int version = 2;  // 1 to 4
  bool is_byte_swapped = false;
};

// The scalar has a block only if it has a record.
std::string re2_bytes(const Re2Mesh& mesh, Re2Format format = {});

// Equal elements that fill the box from the origin to `upper`, with x fastest. The codes are the
// velocity's at x-, x+, y-, y+, z- and z+, where "P" is periodic with the opposite side.
Re2Mesh re2_box(std::array<int, 3> counts, Point upper, const std::array<std::string, 6>& codes);

// The same mesh with its fluid elements in a random order, each under one of the 24 rotations of
// its corners, or of all 48 symmetries. Where the format demands it (in 2D, and for 'C'), t keeps
// its line.
Re2Mesh turned_and_shuffled(const Re2Mesh& mesh, unsigned seed, bool may_mirror = false);

}  // namespace tercet::testing
