#include "common/mesh/hex/hex_shapes.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <utility>

namespace tercet {
namespace {

using SitePoints = std::array<Point, 27>;

// 0, 1 or 2 for -1, 0 or 1 along a direction.
std::size_t site_index(std::size_t site, std::size_t direction) {
  return site / site_strides[direction] % 3;
}

// 1 at the site's end of a direction, and 0 at the other.
double fading(std::size_t site, std::size_t direction, double xi) {
  return (site_index(site, direction) == 0 ? 1 - xi : 1 + xi) / 2;
}

std::span<const HexCurve> curves_of(const HexShapes& shapes, std::size_t element) {
  const auto found = std::ranges::equal_range(shapes.curves, element, {}, &HexCurve::element);
  return {found.begin(), found.end()};
}

// The coefficients in the basis (1 - xi)/2, 1 - xi^2, (1 + xi)/2 of each direction: the corners,
// and at each given node its distance from the shape that the sites around it make.
SitePoints quadratic_coefficients(const std::array<Point, 8>& corners,
                                  std::span<const HexCurve> curves) {
  SitePoints x{};
  for (std::size_t corner = 0; corner < 8; ++corner) x[site_of_corner(corner)] = corners[corner];
  std::bitset<27> is_given;
  for (const HexCurve& curve : curves) {
    if (curve.kind != HexCurve::Kind::node) continue;
    x[curve.site] = curve.point;
    is_given.set(curve.site);
  }
  for (std::size_t d = 0; d < 3 && is_given.any(); ++d) {
    for (std::size_t site = 0; site < x.size(); ++site) {
      if (!is_given[site] || site_index(site, d) != 1) continue;
      x[site] = x[site] - 0.5 * (x[site - site_strides[d]] + x[site + site_strides[d]]);
    }
  }
  return x;
}

// Sums over the slowest direction. Starting from the nearer end keeps ends and constants exact.
template <std::size_t Count>
std::array<Point, Count / 3> quadratic_at(const std::array<Point, Count>& x, double xi) {
  constexpr std::size_t stride = Count / 3;
  const double from_end = (xi < 0 ? xi + 1 : xi - 1) / 2;
  const double bulge = (1 - xi) * (1 + xi);
  std::array<Point, stride> sums;
  for (std::size_t k = 0; k < stride; ++k) {
    const Point& low = x[k];
    const Point& high = x[k + 2 * stride];
    sums[k] = (xi < 0 ? low : high) + (from_end * (high - low) + bulge * x[k + stride]);
  }
  return sums;
}

Point unit_vector(Point a) { return 1 / norm(a) * a; }

// From the unit vector a to b, with the angle linear in xi.
Point on_great_circle(Point a, Point b, double xi) {
  const double angle = std::atan2(norm(cross(a, b)), dot(a, b));
  return unit_vector(std::sin(angle * (1 - xi) / 2) * a + std::sin(angle * (1 + xi) / 2) * b);
}

// The positions of a grid of points in one element.
struct HexGrid {
  std::span<const double> nodes;
  std::size_t n = nodes.size();
  std::array<std::size_t, 3> strides{1, n, (n * n)};
  std::vector<Point> x;

  void interpolate(const SitePoints& coefficients) {
    x.reserve(n * n * n);
    for (const double t : nodes) {
      const auto layer = quadratic_at(coefficients, t);
      for (const double s : nodes) {
        const auto line = quadratic_at(layer, s);
        for (const double r : nodes) x.push_back(quadratic_at(line, r)[0]);
      }
    }
  }

  void add_sphere(const HexCurve& sphere, const SitePoints& corners) {
    std::size_t across = 0;
    while (site_index(sphere.site, across) == 1) ++across;
    const std::size_t u = (across + 1) % 3;
    const std::size_t v = (across + 2) % 3;
    const auto ray = [&](std::size_t i, std::size_t j) {
      const std::size_t first = sphere.site - site_strides[u] - site_strides[v];
      return unit_vector(corners[first + 2 * i * site_strides[u] + 2 * j * site_strides[v]] -
                         sphere.point);
    };
    // The normals of the great circles of constant u, and of constant v.
    std::vector<Point> of_u(n);
    std::vector<Point> of_v(n);
    const auto normal = [](Point a, Point b) { return cross(a, b - a); };
    for (std::size_t i = 0; i < n; ++i) {
      of_u[i] = normal(on_great_circle(ray(0, 0), ray(1, 0), nodes[i]),
                       on_great_circle(ray(0, 1), ray(1, 1), nodes[i]));
      of_v[i] = normal(on_great_circle(ray(0, 0), ray(0, 1), nodes[i]),
                       on_great_circle(ray(1, 0), ray(1, 1), nodes[i]));
    }
    const Point outward = ray(0, 0) + ray(1, 0) + ray(0, 1) + ray(1, 1);
    const std::size_t face = site_index(sphere.site, across) / 2 * (n - 1) * strides[across];
    for (std::size_t j = 0; j < n; ++j) {
      for (std::size_t i = 0; i < n; ++i) {
        const Point crossing = unit_vector(cross(of_u[i], of_v[j]));
        const std::size_t line = i * strides[u] + j * strides[v];
        const Point move = sphere.point - x[line + face] +
                           std::copysign(sphere.radius, dot(crossing, outward)) * crossing;
        for (std::size_t k = 0; k < n; ++k) {
          Point& point = x[line + k * strides[across]];
          point = point + fading(sphere.site, across, nodes[k]) * move;
        }
      }
    }
  }

  // With the chord l c and sin(phi) = l/(2R), the edge moves by
  // R (sin(phi xi) - xi sin(phi)) c + R (cos(phi xi) - cos(phi)) (c_y, -c_x).
  void add_arc(const HexCurve& arc, const SitePoints& corners) {
    const std::size_t along = site_index(arc.site, 0) == 1 ? 0 : 1;
    const std::size_t across = 1 - along;
    Point chord = corners[arc.site + site_strides[along]] - corners[arc.site - site_strides[along]];
    chord[2] = 0;
    const Point c = unit_vector(chord);
    const double phi = std::asin(norm(chord) / (2 * arc.radius));
    for (std::size_t i = 0; i < n; ++i) {
      const double xi = nodes[i];
      const double slide = std::sin(phi * xi) - xi * std::sin(phi);
      const double rise = 2 * std::sin(phi * (1 + xi) / 2) * std::sin(phi * (1 - xi) / 2);
      const Point move = arc.radius * (slide * c + rise * Point{c[1], -c[0], 0});
      for (std::size_t k = 0; k < n; ++k) {
        for (std::size_t j = 0; j < n; ++j) {
          Point& point = x[i * strides[along] + j * strides[across] + k * strides[2]];
          point = point + fading(arc.site, across, nodes[j]) * fading(arc.site, 2, nodes[k]) * move;
        }
      }
    }
  }

  void exchange_r_and_s() {
    for (std::size_t layer = 0; layer < x.size(); layer += n * n) {
      for (std::size_t j = 0; j < n; ++j) {
        for (std::size_t i = 0; i < j; ++i) std::swap(x[layer + i + n * j], x[layer + j + n * i]);
      }
    }
  }
};

// Differentiates the polynomial through the nodes, by the barycentric formula.
struct SlopeRule {
  std::vector<double> nodes;
  std::vector<double> matrix;  // row i weighs x_j - x_i

  explicit SlopeRule(std::vector<double> given) : nodes(std::move(given)) {
    const auto product = [&](double node) {
      double result = 1;
      for (const double other : nodes) result *= other == node ? 1 : node - other;
      return result;
    };
    for (const double at : nodes) {
      for (const double node : nodes) {
        matrix.push_back(node == at ? 0 : product(at) / (product(node) * (at - node)));
      }
    }
  }

  // At a point that is node i of its line.
  [[nodiscard]] Point slope(const std::vector<Point>& x, std::size_t point, std::size_t i,
                            std::size_t stride) const {
    Point sum{};
    for (std::size_t j = 0; j < nodes.size(); ++j) {
      sum = sum + matrix[i * nodes.size() + j] * (x[point + j * stride - i * stride] - x[point]);
    }
    return sum;
  }
};

}  // namespace

double HexShapes::shortest_edge(std::size_t element) const {
  double least = HUGE_VAL;
  for (std::size_t bit = 1; bit < (is_plane ? 4U : 8U); bit *= 2) {
    for (std::size_t corner = 0; corner < 8; ++corner) {
      if ((corner & bit) != 0) continue;
      const Point edge = corners[element][corner + bit] - corners[element][corner];
      least = std::min(least, dot(edge, edge));
    }
  }
  return std::sqrt(least);
}

Point HexShapes::centre(std::size_t element) const {
  Point sum{};
  for (const Point& corner : corners[element]) sum = sum + corner;
  return 0.125 * sum;
}

std::vector<Point> HexShapes::positions(std::size_t element, std::span<const double> nodes) const {
  const std::span<const HexCurve> own = curves_of(*this, element);
  const SitePoints coefficients = quadratic_coefficients(corners[element], own);
  HexGrid grid{nodes};
  grid.interpolate(coefficients);
  for (const HexCurve& curve : own) {
    if (curve.kind == HexCurve::Kind::sphere) grid.add_sphere(curve, coefficients);
  }
  for (const HexCurve& curve : own) {
    if (curve.kind == HexCurve::Kind::arc) grid.add_arc(curve, coefficients);
  }
  if (is_mirrored[element]) grid.exchange_r_and_s();
  return std::move(grid.x);
}

int HexShapes::orientation(std::size_t element) const {
  static const SlopeRule quadratic({-1, 0, 1});
  static const SlopeRule circular({-1, -0.83, -0.47, 0, 0.47, 0.83, 1});
  const auto is_node = [](const HexCurve& curve) { return curve.kind == HexCurve::Kind::node; };
  const SlopeRule& rule =
      std::ranges::all_of(curves_of(*this, element), is_node) ? quadratic : circular;
  const std::vector<Point> x = positions(element, rule.nodes);
  const std::size_t n = rule.nodes.size();
  int sign = 0;
  for (std::size_t point = 0; point < x.size(); ++point) {
    const std::array<Point, 4> frame{Point{}, rule.slope(x, point, point % n, 1),
                                     rule.slope(x, point, point / n % n, n),
                                     rule.slope(x, point, point / (n * n), n * n)};
    const int here = signed_volume(frame) > 0 ? 1 : -1;
    if (is_degenerate(frame) || here == -sign) return 0;
    sign = here;
  }
  return sign;
}

void HexShapes::extrude(double depth) {
  is_plane = true;
  for (std::array<Point, 8>& x : corners) {
    for (std::size_t corner = 0; corner < 4; ++corner) {
      x[corner][2] = 0;
      x[corner + 4] = x[corner] + Point{0, 0, depth};
    }
  }
  std::vector<HexCurve> both;
  both.reserve(2 * curves.size());
  for (HexCurve curve : curves) {
    curve.point[2] = 0;
    both.push_back(curve);
    curve.point[2] = depth;
    curve.site = static_cast<std::uint8_t>(curve.site + 2 * site_strides[2]);
    both.push_back(curve);
  }
  curves = std::move(both);
}

}  // namespace tercet
