#include "apps/vms/output/steadiness.h"

namespace tercet::vms {

Steadiness::Steadiness(const Solver& solver, int member, Diagnostics& diagnostics)
    : solver_(solver),
      member_(member),
      problem_(solver.sample(member).config.problem),
      diagnostics_(diagnostics) {
  for (const Face& face : problem_.faces) {
    if (face.is_outlet() && !base_) base_ = kinds_.size() + 1;
    kinds_.insert(kinds_.end(), {flow, pressure});
    if (face.type == FaceType::wall) kinds_.push_back(shear);
  }
  constexpr Index rows_in_window = 16;
  const Scales& scales = solver.sample(member).scales;
  const Timing& time = problem_.time;
  if (!time.is_until_steady() &&
      (scales.pulse.omega > 0 || time.cycles || time.is_cut_at(solver.timeline().last_step)))
    return;
  const double window =
      std::max(scales.ringing(), time.is_until_steady() ? 0.5 * scales.settling : 0);
  stride_ = static_cast<Index>(
      std::clamp(std::ceil(window / solver.timeline().dt / rows_in_window), 1.0, 1e12));
  window_ = rows_in_window * stride_;
}

bool Steadiness::is_due(Index step) const {
  const Timeline& timeline = solver_.timeline();
  if (window_ == 0 || timeline.time_at(step) < solver_.sample(member_).scales.ramp) return false;
  if (problem_.time.is_until_steady()) return step % stride_ == 0;
  return timeline.last_step - step <= window_ && (timeline.last_step - step) % stride_ == 0;
}

void Steadiness::observe() {
  const Index step = solver_.step_number();
  if (!is_due(step)) return;
  std::vector<double> row = diagnostics_.face_results();
  const double base = base_ ? row[*base_] : 0;
  for (std::size_t k = 0; k < row.size(); ++k) row[k] -= kinds_[k] == pressure ? base : 0;
  if (!problem_.time.is_until_steady() && solver_.timeline().last_step - step == window_)
    rows_.clear();
  rows_.resize(rows_.size() / row.size() * row.size());  // a restart's deck may have other faces
  rows_.insert(rows_.end(), row.begin(), row.end());
  if (problem_.time.is_until_steady() ? step % window_ != 0 : step < solver_.timeline().last_step)
    return;
  judge();
  rows_ = row;
}

void Steadiness::judge() {
  constexpr double tolerance = 1e-4;
  const Sample& sample = solver_.sample(member_);
  const Scales& scales = sample.scales;
  const double speed = std::max(scales.speed, 1e-6 * scales.sound_speed);
  const double dynamic = problem_.fluid.density * speed * speed;
  // By kind. The floors are for flows in which a kind is 0.
  std::array<double, 3> sizes{1e-6 * speed * scales.length * scales.length,
                              std::max(diagnostics_.pressure_range(), 0.01 * dynamic),
                              1e-6 * dynamic};
  for (std::size_t k = 0; k < rows_.size(); ++k) {
    const Kind kind = kinds_[k % kinds_.size()];
    if (kind != pressure) sizes[kind] = std::max(sizes[kind], std::abs(rows_[k]));
  }
  double change = 0;
  pressure_swing_ = 0;
  for (std::size_t column = 0; column < kinds_.size(); ++column) {
    double least = rows_[column], most = least, last = least, path = 0;
    for (std::size_t k = column; k < rows_.size(); k += kinds_.size()) {
      path += std::abs(rows_[k] - std::exchange(last, rows_[k]));
      least = std::min(least, last);
      most = std::max(most, last);
    }
    const double size = sizes[kinds_[column]];
    change = std::max(change, (most - least) / size);
    const double amplitude =
        std::min(0.25 * (path - std::abs(last - rows_[column])), 0.5 * (most - least));
    if (kinds_[column] == pressure) pressure_swing_ = std::max(pressure_swing_, amplitude / size);
  }
  const bool is_whole = std::ssize(rows_) > window_ / stride_ * std::ssize(kinds_);
  is_steady_ = problem_.time.is_until_steady() && is_whole && change < tolerance &&
               unsettled_windkessels(solver_, member_, diagnostics_, 1e-3).empty();
}

std::vector<UnsettledWindkessel> unsettled_windkessels(const Solver& solver, int member,
                                                       Diagnostics& diagnostics, double tolerance) {
  const Problem& problem = solver.sample(member).config.problem;
  const double density = problem.fluid.density, c = solver.sample(member).scales.sound_speed;
  const Outlets::State state = solver.outlets().state(member);
  std::vector<UnsettledWindkessel> found;
  auto outlet = state.outlets.begin();
  for (std::size_t k = 0; k < problem.faces.size(); ++k) {
    const Face& face = problem.faces[k];
    if (!face.is_outlet()) continue;
    const double stored = density * (outlet++)->stored;
    if (face.windkessel.distal * face.windkessel.capacitance == 0) continue;
    const double drop = face.windkessel.distal * diagnostics.flow_rate(k),
                 settled = face.pressure({}, solver.time()) + drop;
    if (std::abs(stored - settled) > tolerance * std::abs(drop) + 1e-8 * density * c * c)
      found.push_back({face, stored, settled});
  }
  return found;
}

}  // namespace tercet::vms
