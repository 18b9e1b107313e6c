#include "apps/vms/solver/cycles.h"

namespace tercet::vms {

Cycles::Cycles(const Problem& problem, const Walls& walls, Outlets& outlets, int member)
    : problem_(problem),
      walls_(walls),
      outlets_(outlets),
      member_(member),
      shear_sums_(walls.empty_sums()),
      last_(so_far()) {}

Cycles::Cycle Cycles::so_far() const {
  Cycle cycle{duration_, {shear_sums_.to_vector()}, outlets_.state(member_)};
  for (double& value : cycle.shear.values) value = duration_ > 0 ? value / duration_ : 0;
  return cycle;
}

// In one cycle, a Windkessel's Pc covers only the part 1 - exp(-period/(Rd C)) of its way to the
// periodic value.
void Cycles::end_cycle(double dt, double time_since_ramp) {
  Cycle cycle = so_far();
  Outlets::State cleared = cycle.outlets;
  cleared.clear_sums();
  outlets_.set_state(member_, cleared);
  shear_sums_ = walls_.empty_sums();
  duration_ = 0;
  if (cycle.duration > problem_.period - 2 * dt) ++count_;
  if (count_ > 1 && time_since_ramp > cycle.duration - dt) {
    change_ = walls_.change(cycle.shear, last_.shear);
    std::size_t outlet = 0;
    for (const Face& face : problem_.faces) {
      if (!face.is_outlet()) continue;
      const OutletState &now = cycle.outlets.outlets[outlet],
                        &before = last_.outlets.outlets[outlet];
      ++outlet;
      const double time = face.windkessel.distal * face.windkessel.capacitance;
      const double largest = std::max(-now.least_pressure, now.most_pressure);
      if (time == 0 || largest == 0) continue;
      change_ = std::max(change_, std::abs(now.stored - before.stored) /
                                      (-std::expm1(-cycle.duration / time) * largest));
    }
    has_settled_ = change_ < problem_.time.cycle_tolerance;
  }
  last_ = std::move(cycle);
}

void Cycles::save(ArrayWriter& checkpoint) const {
  checkpoint.set("cycles", count_);
  checkpoint.set("cycle_change", change_);
  checkpoint.set("cycle_duration", duration_);
  checkpoint.set("last_cycle_duration", last_.duration);
  walls_.save(checkpoint, "cycle", shear_sums_.to_vector());
  walls_.save(checkpoint, "last_cycle", last_.shear.values);
  checkpoint.write("last_cycle_outlets", last_.outlets.values());
}

void Cycles::load(const ArrayReader& checkpoint, bool begins_afresh) {
  if (begins_afresh || !checkpoint.has("cycles") ||
      checkpoint.read("last_cycle_outlets").size() != last_.outlets.values().size()) {
    Outlets::State cleared = outlets_.state(member_);
    cleared.clear_sums();
    return outlets_.set_state(member_, cleared);
  }
  count_ = checkpoint.get<Index>("cycles");
  change_ = checkpoint.get<double>("cycle_change");
  duration_ = checkpoint.get<double>("cycle_duration");
  shear_sums_.write(walls_.load(checkpoint, "cycle"));
  last_.duration = checkpoint.get<double>("last_cycle_duration");
  last_.shear.values = walls_.load(checkpoint, "last_cycle");
  last_.outlets.set_values(checkpoint.read("last_cycle_outlets"));
}

}  // namespace tercet::vms
