#include "apps/bdf/results/gauges.h"

#include <fmt/format.h>

#include <bit>

#include "apps/bdf/results/probe_sites.h"
#include "common/device/launch.h"
#include "modules/bdf_measurements.h"

namespace tercet::bdf {
namespace {

constexpr std::array<const char*, FACE_TERMS> face_terms{
    "area", "flow_rate", "pressure", "force_x", "force_y", "force_z", "scalar", "scalar_inflow"};
constexpr std::array probe_terms{"u", "v", "w", "p", "s"};
enum { PROBE_PRESSURE = 3, PROBE_SCALAR, PROBE_TERMS };

std::size_t face_term_count(const Flow& flow) { return flow.scalar ? FACE_TERMS : FACE_SCALAR; }
std::size_t probe_term_count(const Flow& flow) { return flow.scalar ? PROBE_TERMS : PROBE_SCALAR; }

}  // namespace

std::vector<std::string> Gauges::names(const Flow& flow) {
  std::vector<std::string> names;
  if (flow.mean_velocity) names.emplace_back("driving_force");
  for (const std::string& face : flow.face_groups()) {
    for (std::size_t k = 0; k < face_term_count(flow); ++k)
      names.push_back(fmt::format("faces.{}.{}", face, face_terms[k]));
  }
  for (const Probe& probe : flow.probes) {
    for (std::size_t k = 0; k < probe_term_count(flow); ++k)
      names.push_back(fmt::format("probes.{}.{}", probe.name, probe_terms[k]));
    if (probe.against) names.push_back(fmt::format("probes.{}.p_difference", probe.name));
  }
  return names;
}

Gauges::Gauges(const Flow& flow, const RankMesh& mesh, Solver& solver)
    : flow_(flow),
      solver_(solver),
      space_(solver.operators().space()),
      derivative_(space_.device(), space_.basis().derivative.values()) {
  Device& device = space_.device();
  for (const std::string& group : flow.face_groups()) {
    std::vector<int> addresses;
    std::vector<double> areas;
    for (const SurfacePoint& at : mesh.surface) {
      if (std::ranges::count(flow.faces[at.face].groups, group) == 0) continue;
      addresses.push_back(space_.address(at.place));
      std::ranges::copy(at.area, std::back_inserter(areas));
    }
    faces_.push_back({{device, addresses},
                      space_.array_of(areas),
                      {device, FACE_TERMS * std::ssize(addresses)}});
  }
  std::vector<int> addresses;
  std::vector<double> weights;
  for (const std::optional<ProbeSite>& site : find_sites(mesh, flow.probes, space_.world())) {
    addresses.push_back(site ? space_.address({site->element, 0}) : -1);
    std::ranges::copy(space_.basis().interpolation(site.value_or(ProbeSite()).reference).values(),
                      std::back_inserter(weights));
  }
  site_addresses_ = {device, addresses};
  site_weights_ = {device, weights};
  site_values_ = {device, PROBE_TERMS * std::ssize(addresses)};
}

std::vector<double> Gauges::read() {
  std::vector<double> values;
  if (flow_.mean_velocity) values.push_back(solver_.state().driving_force);
  if (faces_.empty() && flow_.probes.empty()) return values;
  const double datum = solver_.pressure_datum();
  read_faces(datum, values);
  if (!flow_.probes.empty()) read_probes(datum, values);
  return values;
}

void Gauges::read_faces(double pressure_datum, std::vector<double>& values) {
  const State& state = solver_.state();
  const Geometry& geometry = solver_.operators().geometry();
  const auto diffusion = [](const Equation& equation) {
    return equation.density * equation.diffusivity;
  };
  const MeasuredFlowOf<AnyReal> flow{.viscosity = diffusion(flow_.velocity),
                                     .conductivity = flow_.scalar ? diffusion(*flow_.scalar) : 0,
                                     .mean_pressure = pressure_datum,
                                     .velocity = state.velocity.q,
                                     .pressure = state.pressure,
                                     .scalar = state.scalar.q};
  for (FacePoints& face : faces_) {
    const Index count = face.addresses.size();
    const FaceMetricsOf<AnyReal> metrics{.count = count,
                                         .n = space_.basis().size(),
                                         .addresses = face.addresses,
                                         .areas = face.areas,
                                         .derivative = derivative_,
                                         .cofactors = geometry.cofactors,
                                         .inverse_jacobian = geometry.inverse_jacobian};
    launch<measure_faces>(space_.device(), teams_sharing(space_.device(), count), space_.layout(),
                          metrics, flow, face.terms);
    std::vector<double> sums = space_.reducer().sums(face.terms, FACE_TERMS);
    sums[FACE_PRESSURE] /= sums[FACE_AREA];
    sums[FACE_SCALAR] /= sums[FACE_AREA];
    std::copy_n(sums.begin(), face_term_count(flow_), std::back_inserter(values));
  }
}

void Gauges::read_probes(double pressure_datum, std::vector<double>& values) {
  const State& state = solver_.state();
  const Index count = site_addresses_.size();
  const auto measure = [&](const Field& field, int components, int first) {
    const ProbeReadingOf<AnyReal> op{.n = space_.basis().size(),
                                     .components = components,
                                     .first = first,
                                     .pitch = PROBE_TERMS,
                                     .addresses = site_addresses_,
                                     .weights = site_weights_,
                                     .field = field,
                                     .values = site_values_};
    launch<measure_probes>(space_.device(), teams_sharing(space_.device(), count * components),
                           space_.layout(), count, op);
  };
  measure(state.velocity.q, 3, 0);
  measure(state.pressure, 1, PROBE_PRESSURE);
  measure(state.scalar.q, state.scalar.components, PROBE_SCALAR);
  // One rank has each value, and the others have 0 in all its bits.
  std::vector<std::int64_t> bits;
  for (const double value : site_values_.to_vector())
    bits.push_back(std::bit_cast<std::int64_t>(value));
  space_.world().sum(bits);
  std::size_t site = 0;
  const auto value = [&](std::size_t term) {
    return std::bit_cast<double>(bits[site * PROBE_TERMS + term]) -
           (term == PROBE_PRESSURE ? pressure_datum : 0);
  };
  for (const Probe& probe : flow_.probes) {
    for (std::size_t term = 0; term < probe_term_count(flow_); ++term)
      values.push_back(value(term));
    const double pressure = value(PROBE_PRESSURE);
    ++site;
    if (!probe.against) continue;
    values.push_back(pressure - value(PROBE_PRESSURE));
    ++site;
  }
}

}  // namespace tercet::bdf
