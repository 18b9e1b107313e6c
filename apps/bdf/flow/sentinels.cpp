#include "apps/bdf/flow/sentinels.h"

#include <numbers>

#include "common/base/error.h"
#include "common/reduce/checksum.h"

namespace tercet::bdf {
namespace {

// Spread evenly over 0 to 1, and out of step with any period.
double scattered(int k) { return std::fmod(k * std::numbers::phi, 1); }

}  // namespace

double Sentinels::Sentinel::at(double time) const try {
  return (*formula)(position, time);
} catch (const InputError&) {
  return 0;  // the step reports the formula, if the run gets that far
}

Sentinels::Sentinels(const Flow& flow, const RankMesh& mesh, const Communicator& world, double end)
    : world_(world) {
  std::vector<ElementPoint> places;
  if (varies_in_time(flow.force))
    mesh.nodes.for_each_point([&](ElementPoint at) { places.push_back(at); });
  post(flow.force, mesh.nodes, places);
  for (std::size_t k = 0; k < flow.faces.size(); ++k) {
    places.clear();
    for (const SurfacePoint& at : mesh.surface) {
      if (at.face == k) places.push_back(at.place);
    }
    for (const FieldFormula* formulas : flow.faces[k].formulas())
      post(*formulas, mesh.nodes, places);
  }
  constexpr int instants = 64;
  for (Sentinel& sentinel : sentinels_) {
    const double begin = flow.time.begin, first = sentinel.at(begin);
    sentinel.swing = 1e-9 * std::abs(first);
    for (int k = 1; k <= instants && std::isfinite(end); ++k) {
      sentinel.swing = std::max(
          sentinel.swing, std::abs(sentinel.at(begin + (end - begin) * scattered(k)) - first));
    }
  }
}

void Sentinels::post(const FieldFormula& formulas, const Nodes& nodes,
                     std::span<const ElementPoint> places) {
  constexpr std::uint64_t wanted = 128;
  for (const Formula& formula : formulas) {
    if (!formula.varies_in_time()) continue;
    has_any_ = true;
    if (!formula.varies_in_space()) {
      sentinels_.push_back({&formula, {}});
      continue;
    }
    const std::uint64_t one_in = 1 + world_.wrapping_sum(places.size()) / wanted;
    for (const ElementPoint at : places) {
      if (mix_bits(static_cast<std::uint64_t>(nodes.global_index(at))) % one_in == 0)
        sentinels_.push_back({&formula, nodes.position(at)});
    }
  }
}

// A sine leaves its chord by radians^2/8 of its amplitude.
bool Sentinels::are_resolved(double time, double dt, double radians) const {
  constexpr int instants = 13;
  const auto is_rough = [&](const Sentinel& sentinel) {
    const double first = sentinel.at(time), last = sentinel.at(time + dt);
    for (int k = 1; k <= instants; ++k) {
      const double chord = first + (last - first) * scattered(k);
      const double swing =
          std::max({sentinel.swing, std::abs(last - first), 1e-9 * std::abs(first)});
      if (std::abs(sentinel.at(time + dt * scattered(k)) - chord) > radians * radians / 8 * swing)
        return true;
    }
    return false;
  };
  return !has_any_ || !world_.any(std::ranges::any_of(sentinels_, is_rough));
}

}  // namespace tercet::bdf
