// Every key of a deck, bound to its setting. docs/bdf.md says what they mean.
#pragma once

#include "apps/bdf/deck/config.h"
#include "common/deck/keys.h"

namespace tercet::bdf {

constexpr Index most_steps = 1'000'000'000;

Keys scalar_property_keys(Equation& scalar);
Keys mesh_keys(MeshConfig& mesh);
Keys kernel_keys(Kernels& kernels);

// `field` is "velocity" or "scalar".
Keys equation_keys(const std::string& field, Equation& equation, bool has_walls);

Keys poisson_keys(Flow& flow);
Keys flow_keys(FlowConfig& config);

// The names of these two are below their table's.
Keys face_keys(Face& face);
Keys probe_keys(Probe& probe);

// With * for the names that a deck chooses.
std::vector<std::string> known_keys();

// Each setting that shapes the flow, as text.
std::map<std::string, std::string> settings_of(FlowConfig config);

}  // namespace tercet::bdf
