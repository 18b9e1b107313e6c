#include "apps/vms/setup/network.h"

#include "apps/vms/setup/records.h"
#include "common/reduce/host_sums.h"

namespace tercet::vms {

double total_inflow(const Problem& problem, const Domain& domain, double time,
                    const Communicator& world) {
  HostSums inflow(1);
  world.together([&] {
    for (std::size_t k = 0; k < problem.faces.size(); ++k) {
      const Face& face = problem.faces[k];
      if (face.type == FaceType::inflow && world.is_root()) inflow.add(0, face.inflow_at(time));
      if (face.type != FaceType::velocity) continue;
      for (const SurfaceNode& at : domain.boundary.surfaces()[k].nodes) {
        const auto node = static_cast<std::size_t>(at.node);
        const Face& winner =
            problem.faces[static_cast<std::size_t>(domain.boundary.terms().faces[node].front())];
        if (domain.part.owned[node])
          inflow.add(0, -dot(at.normal, winner.velocity(domain.part.positions[node], time)));
      }
    }
  });
  return std::move(inflow).over_all_ranks(world).front();
}

// In each harmonic an outlet has the impedance Z = Rp + Rd/(1 + i omega Rd C), and the node has the
// head (Q + sum H/Z)/(sum 1/Z), where H is the head of Pd.
std::vector<double> settled_pressures(const Problem& problem, const Domain& domain,
                                      const Pulse& pulse, double time, const Communicator& world) {
  constexpr std::size_t harmonic_count = 33;
  const std::vector<Face>& faces = problem.faces;
  std::vector<double> pressures(faces.size());
  double least_resistance = 0;  // stands in for a plain outflow's 0
  for (const Face& face : faces)
    least_resistance = std::max(least_resistance, 1e-9 * face.windkessel.distal);
  if (least_resistance == 0) return pressures;

  const auto series_of = [&](const auto& function) {
    if (pulse.period > 0) return harmonics_of(function, pulse.period, harmonic_count);
    return Harmonics{.period = 1,
                     .amplitudes = {function(pulse.omega > 0 ? 0 : time)}};  // before a lone pulse
  };
  const Harmonics inflow =
      series_of([&](double when) { return total_inflow(problem, domain, when, world); });
  std::vector<Harmonics> beyond;
  world.together([&] {
    for (std::size_t face = 0; face < faces.size(); ++face) {
      beyond.push_back(series_of(
          [&](double when) { return problem.fluid.density * domain.head(problem, face, when); }));
      pressures[face] = problem.fluid.density *
                        dot(problem.fluid.gravity(time), domain.boundary.surfaces()[face].centre);
    }
  });
  for (std::size_t k = 0; k < inflow.amplitudes.size(); ++k) {
    const auto distal = [&](const Windkessel& model) {
      return model.distal / Complex(1, inflow.frequency(k) * model.distal * model.capacitance);
    };
    const auto admittance = [&](const Windkessel& model) {
      return 1.0 / (least_resistance + model.proximal + distal(model));
    };
    Complex flow = inflow.term(k, time), total_admittance;
    for (std::size_t face = 0; face < faces.size(); ++face) {
      if (!faces[face].is_outlet()) continue;
      flow += admittance(faces[face].windkessel) * beyond[face].term(k, time);
      total_admittance += admittance(faces[face].windkessel);
    }
    for (std::size_t face = 0; face < faces.size(); ++face) {
      const Windkessel& model = faces[face].windkessel;
      const Complex own = beyond[face].term(k, time);
      pressures[face] +=
          (own + (flow / total_admittance - own) * admittance(model) * distal(model)).real();
    }
  }
  return pressures;
}

}  // namespace tercet::vms
