#include "apps/vms/output/exact_errors.h"

#include "apps/vms/setup/records.h"

namespace tercet::vms {
namespace {

struct RulePoint {
  std::array<double, 4> barycentric;
  double weight;  // a fraction of the volume
};

// The symmetric 14-point rule of degree 5.
std::vector<RulePoint> degree_5_rule() {
  std::vector<RulePoint> rule;
  const auto add_orbit = [&](std::array<double, 4> point, double weight) {
    std::ranges::sort(point);
    do {
      rule.push_back({point, weight});
    } while (std::ranges::next_permutation(point).found);
  };
  constexpr double a = 0.31088591926330061;
  constexpr double b = 0.092735250310891226;
  constexpr double c = 0.045503704125649649;
  add_orbit({a, a, a, 1 - 3 * a}, 0.11268792571801585);
  add_orbit({b, b, b, 1 - 3 * b}, 0.073493043116361950);
  add_orbit({c, c, 0.5 - c, 0.5 - c}, 0.042546020777081466);
  return rule;
}

struct PointValues {
  Point position{};
  Point velocity{};
  double pressure = 0;
};

using Pair = std::array<double, 2>;

// The integrals of two functions of the flow over each block, in an order that the mesh fixes.
template <class Integrand>
std::vector<Pair> block_integrals(const TetPart& part, std::span<const double> fields,
                                  const Integrand& integrand) {
  const std::vector<RulePoint> rule = degree_5_rule();
  std::vector<Pair> integrals(part.block_count());
  part.for_each_element([&](std::size_t block, const std::array<std::size_t, 4>& nodes) {
    const std::array<Point, 4> x = part.positions_of(nodes);
    const double volume = signed_volume(x);
    for (const auto& [barycentric, weight] : rule) {
      PointValues at;
      for (std::size_t a = 0; a < 4; ++a) {
        at.position = at.position + barycentric[a] * x[a];
        at.velocity = at.velocity + barycentric[a] * point_at(fields, STATE_SIZE * nodes[a]);
        at.pressure += barycentric[a] * fields[STATE_SIZE * nodes[a] + 3];
      }
      const Pair values = integrand(at);
      for (std::size_t k = 0; k < 2; ++k) integrals[block][k] += weight * volume * values[k];
    }
  });
  return integrals;
}

}  // namespace

std::vector<double> exact_errors(const Fields& exact, double time, const TetPart& part,
                                 Diagnostics& diagnostics, const Communicator& world) {
  const std::vector<double> fields = diagnostics.fields();
  const auto means = [&](const auto& integrand) {
    std::vector<Pair> integrals;
    world.together([&] { integrals = block_integrals(part, fields, integrand); });
    const Pair sums = diagnostics.sums(integrals);
    return Pair{sums[0] / diagnostics.volume(), sums[1] / diagnostics.volume()};
  };
  std::vector<double> errors;
  const auto add_error = [&](Pair squares, double noise) {
    errors.push_back(std::sqrt(squares[1] > noise * noise ? squares[0] / squares[1] : squares[0]));
  };
  if (exact.velocity) {
    const VectorFormula& velocity = *exact.velocity;
    add_error(means([&](const PointValues& at) {
                const Point expected = velocity(at.position, time);
                return Pair{dot(at.velocity - expected, at.velocity - expected),
                            dot(expected, expected)};
              }),
              0);
  }
  if (exact.pressure) {
    const Formula& pressure = *exact.pressure;
    const Pair levels = means(
        [&](const PointValues& at) { return Pair{at.pressure, pressure(at.position, time)}; });
    add_error(means([&](const PointValues& at) {
                const double expected = pressure(at.position, time) - levels[1];
                const double error = at.pressure - levels[0] - expected;
                return Pair{error * error, expected * expected};
              }),
              1e-12 * levels[1]);
  }
  return errors;
}

}  // namespace tercet::vms
