#include "tests/support/re2_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>

namespace tercet::testing {
namespace {

// The format's numbering, kept apart from the reader's so that each checks the other.
constexpr std::array<Point, 8> re2_corners{{{-1, -1, -1},
                                            {1, -1, -1},
                                            {1, 1, -1},
                                            {-1, 1, -1},
                                            {-1, -1, 1},
                                            {1, -1, 1},
                                            {1, 1, 1},
                                            {-1, 1, 1}}};
constexpr std::array<Point, 6> re2_faces{
    {{0, -1, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, 0, -1}, {0, 0, 1}}};
constexpr std::array<std::size_t, 12> re2_edge_starts{0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3};
constexpr std::array<std::size_t, 12> re2_edge_ends{1, 2, 3, 0, 5, 6, 7, 4, 4, 5, 6, 7};

template <std::size_t Count>
std::size_t place_among(const std::array<Point, Count>& points, Point point) {
  return static_cast<std::size_t>(std::ranges::find(points, point) - points.begin());
}

class Re2Writer {
 public:
  Re2Writer(const Re2Mesh& mesh, Re2Format format) : mesh_(mesh), format_(format) {}

  std::string write() && {
    write_header();
    write_corners();
    write_curves();
    write_field(&Re2Element::velocity, true);
    write_field(&Re2Element::scalar, false);
    return std::move(bytes_);
  }

 private:
  template <class T>
  void put(T value) {
    auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (format_.is_byte_swapped) std::ranges::reverse(raw);
    bytes_.append(raw.data(), raw.size());
  }

  void real(double value) { format_.version == 1 ? put(static_cast<float>(value)) : put(value); }

  void integer(std::size_t value) {
    format_.version == 1 ? put(static_cast<std::int32_t>(value)) : put(static_cast<double>(value));
  }

  void record(std::size_t element, std::size_t side, const std::array<double, 5>& p,
              const std::string& code) {
    integer(element);
    integer(side);
    for (const double value : p) real(value);
    bytes_ += fmt::format("{:{}}", code, format_.version == 1 ? 4 : 8);
  }

  void write_header() {
    const std::size_t all = mesh_.elements.size();
    const int width = format_.version == 4 ? 16 : 9;
    bytes_ = fmt::format("#v00{}{:{}}{:3}{:{}} hdr", format_.version, all, width, mesh_.dimension,
                         all - mesh_.solid_count, width);
    bytes_.resize(80, ' ');
    put(6.54321F);
  }

  void write_corners() {
    const auto dimension = static_cast<std::size_t>(mesh_.dimension);
    for (const Re2Element& element : mesh_.elements) {
      integer(0);  // the group
      for (std::size_t d = 0; d < dimension; ++d) {
        for (std::size_t k = 0; k < std::size_t{1} << dimension; ++k) real(element.corners[k][d]);
      }
    }
  }

  void write_curves() {
    std::size_t count = 0;
    for (const Re2Element& element : mesh_.elements) count += element.curves.size();
    integer(count);
    for (std::size_t e = 0; e < mesh_.elements.size(); ++e) {
      for (const Re2Curve& curve : mesh_.elements[e].curves) {
        record(e + 1, static_cast<std::size_t>(curve.side), curve.p, {curve.code});
      }
    }
  }

  void write_field(std::array<Re2Boundary, 6> Re2Element::* field, bool even_if_empty) {
    const auto for_each_record = [&](const auto& visit) {
      for (std::size_t e = 0; e < mesh_.elements.size(); ++e) {
        for (std::size_t f = 0; f < 2 * static_cast<std::size_t>(mesh_.dimension); ++f) {
          const Re2Boundary& side = (mesh_.elements[e].*field)[f];
          if (!side.code.empty()) visit(e + 1, f + 1, side.p, side.code);
        }
      }
    };
    std::size_t count = 0;
    for_each_record([&](const auto&...) { ++count; });
    if (count > 0 || even_if_empty) integer(count);
    for_each_record([&](const auto&... words) { record(words...); });
  }

  const Re2Mesh& mesh_;
  Re2Format format_;
  std::string bytes_;
};

// A symmetry of the reference cube: the new direction a is the old axes[a], times signs[a].
struct Re2Turn {
  std::array<std::size_t, 3> axes{0, 1, 2};
  Point signs{1, 1, 1};

  Point operator()(Point r) const {
    return {signs[0] * r[axes[0]], signs[1] * r[axes[1]], signs[2] * r[axes[2]]};
  }

  [[nodiscard]] bool is_mirror() const {
    return signed_volume({Point{}, (*this)({1, 0, 0}), (*this)({0, 1, 0}), (*this)({0, 0, 1})}) < 0;
  }

  // These count from 0.
  [[nodiscard]] std::size_t corner(std::size_t old) const {
    return place_among(re2_corners, (*this)(re2_corners[old]));
  }
  [[nodiscard]] std::size_t face(std::size_t old) const {
    return place_among(re2_faces, (*this)(re2_faces[old]));
  }

  [[nodiscard]] Re2Curve curve(Re2Curve old) const {
    const auto side = static_cast<std::size_t>(old.side) - 1;
    if (old.code == 's') return {static_cast<int>(face(side)) + 1, old.code, old.p};
    const std::size_t start = corner(re2_edge_starts[side]);
    const std::size_t end = corner(re2_edge_ends[side]);
    std::size_t edge = 0;
    while (std::minmax(re2_edge_starts[edge], re2_edge_ends[edge]) != std::minmax(start, end))
      ++edge;
    if (old.code == 'C' && re2_edge_starts[edge] != start) old.p[0] = -old.p[0];
    return {static_cast<int>(edge) + 1, old.code, old.p};
  }
};

// Unlike std::shuffle, this gives the same order with every standard library.
void shuffle_portably(std::span<std::size_t> items, std::mt19937& random) {
  for (std::size_t left = items.size(); left > 1; --left) {
    std::swap(items[left - 1], items[random() % left]);
  }
}

Re2Turn random_turn(const Re2Element& element, int dimension, bool may_mirror,
                    std::mt19937& random) {
  const bool has_arc = std::ranges::count(element.curves, 'C', &Re2Curve::code) > 0;
  Re2Turn turn;
  shuffle_portably(std::span(turn.axes).first(has_arc || dimension == 2 ? 2 : 3), random);
  for (double& sign : std::span(turn.signs).first(static_cast<std::size_t>(dimension))) {
    sign = random() % 2 == 0 ? 1 : -1;
  }
  if (turn.is_mirror() && !may_mirror) turn.signs[0] = -turn.signs[0];
  return turn;
}

}  // namespace

std::string re2_bytes(const Re2Mesh& mesh, Re2Format format) {
  return Re2Writer(mesh, format).write();
}

Re2Mesh re2_box(std::array<int, 3> counts, Point upper, const std::array<std::string, 6>& codes) {
  const std::array<int, 3> strides{1, counts[0], counts[0] * counts[1]};
  Re2Mesh mesh;
  for (int e = 0; e < strides[2] * counts[2]; ++e) {
    Re2Element& element = mesh.elements.emplace_back();
    for (std::size_t d = 0; d < 3; ++d) {
      const int index = e / strides[d] % counts[d];
      for (std::size_t k = 0; k < 8; ++k) {
        element.corners[k][d] = upper[d] * (index + (re2_corners[k][d] + 1) / 2) / counts[d];
      }
      for (const int sign : {-1, 1}) {
        if (index != (sign < 0 ? 0 : counts[d] - 1)) continue;
        Point normal{};
        normal[d] = sign;
        Re2Boundary& side = element.velocity[place_among(re2_faces, normal)];
        side.code = codes[2 * d + (sign < 0 ? 0 : 1)];
        if (side.code != "P") continue;
        side.p[0] = 1 + e - sign * (counts[d] - 1) * strides[d];
        side.p[1] = static_cast<double>(1 + place_among(re2_faces, -1 * normal));
      }
    }
  }
  return mesh;
}

Re2Mesh turned_and_shuffled(const Re2Mesh& mesh, unsigned seed, bool may_mirror) {
  std::mt19937 random(seed);
  std::vector<std::size_t> places(mesh.elements.size());
  std::iota(places.begin(), places.end(), 0);
  shuffle_portably(std::span(places).first(places.size() - mesh.solid_count), random);
  std::vector<Re2Turn> turns;
  turns.reserve(places.size());
  for (const Re2Element& element : mesh.elements) {
    turns.push_back(random_turn(element, mesh.dimension, may_mirror, random));
  }
  const auto with_new_partner = [&](Re2Boundary side) {
    if (side.code != "P") return side;
    const auto partner = static_cast<std::size_t>(side.p[0]) - 1;
    const std::size_t face = turns[partner].face(static_cast<std::size_t>(side.p[1]) - 1);
    return Re2Boundary{"P",
                       {static_cast<double>(places[partner] + 1), static_cast<double>(face + 1)}};
  };
  Re2Mesh result = mesh;
  for (std::size_t e = 0; e < places.size(); ++e) {
    const Re2Element& old = mesh.elements[e];
    Re2Element& element = result.elements[places[e]] = {};
    for (std::size_t k = 0; k < 8; ++k) element.corners[turns[e].corner(k)] = old.corners[k];
    for (const Re2Curve& curve : old.curves) element.curves.push_back(turns[e].curve(curve));
    for (std::size_t f = 0; f < 6; ++f) {
      element.velocity[turns[e].face(f)] = with_new_partner(old.velocity[f]);
      element.scalar[turns[e].face(f)] = with_new_partner(old.scalar[f]);
    }
  }
  return result;
}

}  // namespace tercet::testing
