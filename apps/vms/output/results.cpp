#include "apps/vms/output/results.h"

#include <fmt/format.h>

#include "apps/vms/output/exact_errors.h"
#include "apps/vms/output/wall_values.h"
#include "common/base/text.h"

namespace tercet::vms {
namespace {

std::string key_of(const Face& face, std::string_view name) {
  return fmt::format("faces.{}.{}", face.name, name);
}

class Assessor {
 public:
  Assessor(const Solver& solver, int member, Diagnostics& diagnostics, const RunContext& run)
      : solver_(solver),
        member_(member),
        problem_(solver.sample(member).config.problem),
        scales_(solver.sample(member).scales),
        domain_(*solver.sample(member).domain),
        diagnostics_(diagnostics),
        run_(run),
        cycles_(solver.cycles(member)),
        is_under_way_(solver.time() > scales_.ramp) {}

  std::map<std::string, double> assess(const Steadiness& steadiness) && {
    values_ = {{"volume", diagnostics_.volume()},
               {"kinetic_energy", diagnostics_.kinetic_energy()}};
    const std::vector<double> of_faces = diagnostics_.face_results();
    for (auto value = of_faces.begin(); const std::string& name : face_result_names(problem_))
      values_[name] = *value++;
    const std::vector<double> errors =
        exact_errors(problem_.exact, solver_.time(), domain_.part, diagnostics_, run_.world);
    if (problem_.exact.velocity) values_["velocity_error"] = errors.front();
    if (problem_.exact.pressure) values_["pressure_error"] = errors.back();
    for (auto face = problem_.faces.begin(); const Point force : diagnostics_.forces()) {
      for (std::size_t d = 0; d < 3; ++d)
        values_[key_of(*face, fmt::format("force_{}", "xyz"[d]))] = force[d];
      ++face;
    }
    const Cycles::Cycle cycle = cycles_ != nullptr
                                    ? cycles_->latest()
                                    : Cycles::Cycle{.outlets = solver_.outlets().state(member_)};
    if (cycles_ != nullptr) assess_cycles(cycle);
    if (scales_.pulse.omega == 0) assess_steadiness(steadiness);
    assess_walls(cycle.shear);
    if (problem_.has_outlet()) assess_flows(cycle.outlets.all);
    return std::move(values_);
  }

 private:
  // A run that time.steps cuts short claims only its state at that step.
  [[nodiscard]] bool has_run_its_course() const {
    return !problem_.time.is_cut_at(solver_.step_number());
  }

  // Silent if the run ended in its ramp: announce_steps() has told that, which explains the rest.
  void note(Finding finding) const {
    if (is_under_way_) run_.console.note(std::move(finding));
  }

  void assess_cycles(const Cycles::Cycle& cycle) {
    values_["cycles"] = static_cast<double>(cycles_->count());
    values_["cycle_change"] = cycles_->change();
    const double density = problem_.fluid.density;
    for (auto outlet = cycle.outlets.outlets.begin(); const Face& face : problem_.faces) {
      if (!face.is_outlet()) continue;
      if (cycle.duration == 0) {
        values_[key_of(face, "mean_flow_rate")] = values_[key_of(face, "flow_rate")];
        for (const char* key : {"mean_pressure", "min_pressure", "max_pressure"})
          values_[key_of(face, key)] = values_[key_of(face, "pressure")];
        continue;
      }
      values_[key_of(face, "mean_flow_rate")] = outlet->flow_sum / cycle.duration;
      values_[key_of(face, "mean_pressure")] = density * outlet->pressure_sum / cycle.duration;
      values_[key_of(face, "min_pressure")] = density * outlet->least_pressure;
      values_[key_of(face, "max_pressure")] = density * outlet->most_pressure;
      ++outlet;
    }
    constexpr double plainly_unsettled = 0.05;
    const double tolerance = problem_.time.cycle_tolerance;
    if (cycles_->count() < 2) {
      note(wrong_if(tolerance > 0 && has_run_its_course(), "few-cycles",
                    cycles_->count() == 0
                        ? "the means are over only a part of a cycle: run at least two"
                        : "one cycle cannot show that the flow is periodic: run at least two"));
    } else if (cycles_->change() >= (tolerance > 0 ? tolerance : plainly_unsettled)) {
      note(wrong_if(
          tolerance > 0 && has_run_its_course(), "not-periodic",
          fmt::format(
              "the flow is not yet periodic: cycle_change is {:.2g} after {}. Raise time.cycles{}",
              cycles_->change(), count_of(cycles_->count(), "cycle"),
              tolerance > 0 ? " to reach time.cycle_tolerance" : "")));
    }
  }

  void assess_steadiness(const Steadiness& steadiness) {
    constexpr double allowed_swing = 0.03;
    if (problem_.time.is_until_steady() && !steadiness.is_steady()) {
      note(wrong("not-steady", fmt::format("the flow is not steady by t = {:.3g}, and may never "
                                           "be: see history.csv, and give time.end",
                                           solver_.time())));
    } else if (steadiness.pressure_swing() > allowed_swing) {
      note(wrong(
          "pressure-swing",
          fmt::format(
              "the faces' pressures still swing by {:.0f}% of the pressure's range, as quickly as "
              "sound rings: run for "
              "longer, or if the flow is unsteady by nature, raise fluid.sound_speed from {:.3g}",
              100 * steadiness.pressure_swing(), scales_.sound_speed)));
    }
    for (const auto& [face, stored, settled] :
         unsettled_windkessels(solver_, member_, diagnostics_, 0.02)) {
      note(warning("unsettled-windkessel",
                   fmt::format("the Windkessel of {} has not settled: Pc is {:.4g}, and heads for "
                               "{:.4g} over a time of Rd C = {:.3g}",
                               quote(face.name), stored, settled,
                               face.windkessel.distal * face.windkessel.capacitance)));
    }
  }

  // The gap between the two measures of shear (see Walls) shrinks in proportion to the thickness of
  // the first layer of elements.
  void assess_walls(const WallShear& mean_shear) {
    constexpr double good_gap = 0.1, wide_gap = 0.2, useless_gap = 2.0 / 3;
    const Walls& walls = solver_.walls(member_);
    const WallShear shear = walls.now();
    const bool is_single = solver_.sample(member_).config.precision == Precision::in_single;
    const double rounding = (is_single ? 1e-7 : 1e-10) * problem_.fluid.density *
                            scales_.sound_speed * scales_.sound_speed;
    for (std::size_t k = 0; k < problem_.faces.size(); ++k) {
      const Face& face = problem_.faces[k];
      if (face.type != FaceType::wall) continue;
      Walls::Means means = walls.means(shear, k);
      values_[key_of(face, "wall_shear_by_gradient")] = means.gradient;
      values_[key_of(face, "wall_shear" + estimate_suffix)] = means.reaction;
      if (cycles_ != nullptr) {
        means = walls.means(mean_shear, k);
        values_[key_of(face, "tawss")] = values_[key_of(face, "tawss" + estimate_suffix)] =
            means.reaction;
        values_[key_of(face, "tawss_by_gradient")] = means.gradient;
        values_[key_of(face, "osi")] = means.osi;
      }
      const double larger = std::max(means.reaction, means.gradient);
      const double gap = larger > rounding ? std::abs(means.reaction - means.gradient) / larger : 0;
      const bool is_known_coarse = solver_.sample(member_).config.coarse_walls.contains(k);
      // In a pulse the two pass through 0 at different times, so one instant says nothing.
      const bool is_telling =
          has_run_its_course() && (cycles_ != nullptr || scales_.pulse.omega == 0);
      const bool is_left_out = is_known_coarse || (is_telling && gap > useless_gap);
      for (const char* name : {"wall_shear", "tawss", "osi"}) {
        if (is_left_out) values_.erase(key_of(face, name));
      }
      if (is_known_coarse || !is_telling || !(gap > wide_gap)) continue;
      const double thickness = first_layer_thickness(domain_.boundary.surfaces()[k], run_.world);
      note(warning(
          "wall-shear",
          fmt::format(
              "{} is {}: it is {:.3g} by the reaction, but {:.3g} by the velocity's "
              "gradient. "
              "The elements on that wall are {:.2g} thick, and need to be about {:.2g} or less",
              key_of(face, cycles_ != nullptr ? "tawss" : "wall_shear"),
              is_left_out ? "left out" : "coarsely resolved", means.reaction, means.gradient,
              thickness, thickness * good_gap / gap)));
    }
  }

  void assess_flows(const LevelState& watched) {
    double net = 0, crossing = 0;
    for (const Face& face : problem_.faces) {
      net += values_[key_of(face, "flow_rate")];
      crossing += std::abs(values_[key_of(face, "flow_rate")]);
    }
    const double rounding = 1e-8 * scales_.sound_speed * domain_.outlet_area(problem_);
    const double peak = std::max({0.5 * crossing, watched.peak_flow, rounding});
    const double imbalance = values_["flow_imbalance"] =
        std::max(std::abs(net), watched.imbalance) / peak;
    if (imbalance > Outlets::allowed_imbalance) {
      note(wrong_if(
          has_run_its_course(), "flow-imbalance",
          fmt::format("inflow and outflow differ by {:.0f}% of the peak flow, so sound distorts "
                      "the answer: {}",
                      100 * imbalance, cure_for(imbalance))));
    }
  }

  // A smooth pulse's imbalance falls as 1/c^2, and that of a corner as 1/c.
  [[nodiscard]] std::string cure_for(double imbalance) const {
    if (scales_.pulse.omega > 0) {
      return fmt::format(
          "raise fluid.sound_speed from {:.3g} to about {:.2g}{}", scales_.sound_speed,
          scales_.sound_speed * std::sqrt(imbalance / 0.015),
          std::ranges::any_of(problem_.faces,
                              [](const Face& face) { return face.waveform.has_value(); })
              ? ", or smooth the waveform with fewer fourier_modes"
              : "");
    }
    return "run for longer, or raise fluid.sound_speed";
  }

  const Solver& solver_;
  int member_;
  const Problem& problem_;
  const Scales& scales_;
  const Domain& domain_;
  Diagnostics& diagnostics_;
  const RunContext& run_;
  const Cycles* cycles_;
  bool is_under_way_;
  std::map<std::string, double> values_;
};

}  // namespace

// An ensemble's checkpoint holds results by their places, so new names go last.
std::vector<std::string> result_names(const Problem& problem) {
  std::vector<std::string> names = face_result_names(problem);
  names.insert(names.begin(), {"volume", "kinetic_energy"});
  if (problem.exact.velocity) names.emplace_back("velocity_error");
  if (problem.exact.pressure) names.emplace_back("pressure_error");
  if (problem.has_outlet()) names.emplace_back("flow_imbalance");
  if (problem.time.cycles) names.insert(names.end(), {"cycles", "cycle_change"});
  for (const Face& face : problem.faces) {
    const auto add = [&](bool is_wanted, std::initializer_list<const char*> keys) {
      for (const char* key : keys) {
        if (is_wanted) names.push_back(key_of(face, key));
      }
    };
    add(true, {"force_x", "force_y", "force_z"});
    add(face.type == FaceType::wall, {"wall_shear_by_gradient"});
    add(problem.time.cycles && face.type == FaceType::wall, {"tawss", "tawss_by_gradient", "osi"});
    add(problem.time.cycles && face.is_outlet(),
        {"mean_flow_rate", "mean_pressure", "min_pressure", "max_pressure"});
  }
  for (const Face& face : problem.faces) {
    if (face.type != FaceType::wall) continue;
    names.push_back(key_of(face, "wall_shear" + estimate_suffix));
    if (problem.time.cycles) names.push_back(key_of(face, "tawss" + estimate_suffix));
  }
  return names;
}

std::vector<Quantity> results_of(const Solver& solver, int member, Diagnostics& diagnostics,
                                 const Steadiness& steadiness, const RunContext& run) {
  std::map<std::string, double> values =
      Assessor(solver, member, diagnostics, run).assess(steadiness);
  std::vector<Quantity> results;
  for (const std::string& name : result_names(solver.sample(member).config.problem))
    if (values.contains(name)) results.push_back({name, values[name]});
  return results;
}

}  // namespace tercet::vms
