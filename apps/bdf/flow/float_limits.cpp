#include "apps/bdf/flow/float_limits.h"

#include <fmt/format.h>

#include "apps/bdf/sem/algebra.h"

namespace tercet::bdf {
namespace {

constexpr double rounding = 6e-8;  // of a float, relative to itself

// A value that stands this far above its differences leaves them four digits.
constexpr double highest_level = 1e3;

}  // namespace

FloatLimits::FloatLimits(const Flow& flow, const State& state, Transport& velocity,
                         Transport* scalar, Console& console)
    : flow_(flow),
      state_(state),
      velocity_(velocity),
      scalar_(scalar),
      space_(velocity.space),
      geometry_(velocity.constraints.geometry),
      console_(console) {
  if (scalar == nullptr) return;
  const auto& initial = scalar->equation.initial;
  const double first = initial.empty()                     ? 0
                       : initial.front().varies_in_space() ? NAN
                                                           : initial.front()({}, flow.time.begin);
  const auto [least, greatest] = scalar->walls.values.range_at(flow.time.begin);
  scalar_varies_ = std::isnan(first) || least < first || greatest > first ||
                   scalar->walls.values.varies_in_time() ||
                   scalar->fluxes.values.varies_in_time() ||
                   scalar->fluxes.values.largest_at(flow.time.begin) > 0;
}

FloatLimits::Sizes FloatLimits::sizes_of(std::size_t field, const History& history) const {
  const double centre = field == 0 ? 0 : state_.scalar_centre;
  const Departure found =
      departure_of(space_, history.components, {&history.q, &history.q1, &history.q1, &history.q1},
                   {1, 0, 0}, centre);
  const double spread =
      std::max({found.from_centre, state_.sizes[field], state_.given_sizes[field]});
  return {std::abs(centre) + spread, spread, found.from_levels};
}

void FloatLimits::check() {
  is_unjudged_ = true;
  velocity_sizes_ = sizes_of(0, state_.velocity);
  if (scalar_varies_) {
    const Sizes scalar = scalar_sizes_ = sizes_of(1, state_.scalar);
    if (scalar.level > highest_level * scalar.spread) {
      tell(wrong(
          "scalar-range",
          fmt::format("the scalar varies by {:.3g} about {:.3g}, which floats cannot resolve: "
                      "subtract that level in the deck, or",
                      scalar.spread, state_.scalar_centre)));
    }
    check_change("scalar", scalar);
    check_diffusion();
  }
  check_change("velocity", velocity_sizes_);
}

void FloatLimits::check_ranges() {
  if (!std::exchange(is_unjudged_, false)) return;
  if (scalar_varies_) check_range(*scalar_, scalar_sizes_.spread);
  check_range(velocity_, velocity_sizes_.spread);
  check_pressure(velocity_sizes_.spread);
  if (scalar_varies_ && flow_.buoyancy) check_buoyancy(velocity_sizes_.spread);
}

// The scalar's rounding adds up as a random walk. Its buoyancy drives a flow until the run ends,
// viscosity balances it, or a wave turns it round.
void FloatLimits::check_buoyancy(double speed) {
  const double buoyancy = norm(flow_.buoyancy.value_or(Point{})),
               length = std::cbrt(geometry_.volume);
  const double noise =
      std::sqrt(static_cast<double>(state_.clock.step)) * rounding * scalar_sizes_.level;
  const double side = geometry_.mean_side;
  const double time =
      std::min({state_.clock.time - flow_.time.begin, side * side / flow_.velocity.diffusivity,
                std::sqrt(length / (2 * buoyancy * scalar_sizes_.spread))});
  if (buoyancy * noise * time <= 1e-3 * speed) return;
  tell(
      wrong("scalar-range", fmt::format("the buoyancy of the scalar's rounding drives over 0.1% of "
                                        "a flow of speed {:.3g}: take fewer and longer steps, or",
                                        speed)));
}

// The smallest terms that count must stay far from the floats' least, 1e-38: those of a field's
// energy and of its load, and the pressure's residual. Overflow fails a solve.
void FloatLimits::check_range(const Transport& transport, double size) {
  constexpr double least = 1e-28;
  const double h = geometry_.least_spacing, mass = h * h * h, rate = size / state_.last_step.dt;
  const double divergence = 1e-4 * rate * h * h;
  const bool is_held =
      std::min({mass, mass * size * size, transport.equation.density * mass * rate}) > least &&
      (&transport != &velocity_ || divergence > 1e2 * least);
  if (is_held || size == 0) return;
  tell(wrong("float-range",
             fmt::format("values of {:.3g} on nodes {:.3g} apart leave terms too small for "
                         "floats: use other units, or",
                         size, h)));
}

// With no given value, only the mass holds the scalar's mean, and diffusion's rounding may swamp
// that.
void FloatLimits::check_diffusion() {
  const double h = geometry_.least_spacing;
  const double ratio = scalar_->equation.diffusivity * state_.last_step.dt / (h * h);
  if (!scalar_->constraints.is_free || ratio < 1e8) return;
  tell(wrong(
      "float-range",
      "the scalar diffuses so fast that floats cannot hold its mean: take shorter steps, or"));
}

// A step loses any change that is below the rounding, and at worst all such losses add up.
void FloatLimits::check_change(const char* name, Sizes sizes) {
  const double lost = static_cast<double>(state_.clock.step) * rounding * sizes.level;
  if (sizes.change > 100 * rounding * sizes.level || lost <= 1e-2 * sizes.spread) return;
  tell(wrong("slow-change",
             fmt::format("the {} changes so little in a step that floats may have lost {:.3g} "
                         "of it: take fewer and longer steps, or",
                         name, lost)));
}

// The pressure's rounding drives a flow against inertia or viscosity, whichever is stronger.
void FloatLimits::check_pressure(double speed) {
  const Moments whole = moments_of(space_, geometry_.mass, state_.pressure);
  const double spread =
      moments_of(space_, geometry_.mass, state_.pressure, 0, {}, whole.sum / geometry_.volume)
          .largest;
  const double h = geometry_.least_spacing, density = flow_.velocity.density;
  const double time = std::min(state_.last_step.dt, h * h / flow_.velocity.diffusivity);
  const double stirred = rounding * whole.largest / (density * h) * time;
  const bool hides_differences =
      flow_.has_face(FaceType::outflow) &&
      whole.largest > highest_level * std::max(spread, density * speed * speed);
  if (stirred <= 1e-4 * speed && !hides_differences) return;
  tell(wrong(
      "pressure-range",
      fmt::format(
          "the pressure reaches {:.3g} in a flow of speed {:.3g}, which floats cannot resolve "
          "beside it: take its level or the fluid's weight out of the deck, or",
          whole.largest, speed)));
}

void FloatLimits::tell(Finding finding) {
  if (std::exchange(has_told_, true)) return;
  finding.text =
      fmt::format("at step {}, {} use --precision double", state_.clock.step, finding.text);
  console_.note(finding);
}

}  // namespace tercet::bdf
