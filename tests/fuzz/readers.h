// What the fuzzers and the property tests do with arbitrary bytes. Each reader must throw
// InputError, or give something usable. These return false if it does neither.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include "apps/hydro/deck/deck.h"
#include "apps/vms/deck/waveform.h"
#include "common/base/error.h"
#include "common/mesh/hex/stored_hex_mesh.h"
#include "common/mesh/tet/stored_tet_mesh.h"
#include "common/mesh/tet/tet_part.h"

namespace tercet::testing {

inline bool survives_mesh(std::string_view bytes) try {
  const StoredTetMesh mesh(parse_msh(bytes, "any.msh"));
  bool positive = true;
  const TetPart part(mesh, 0);
  part.for_each_element([&](std::size_t /*block*/, const auto& nodes) {
    positive = positive && signed_volume(part.positions_of(nodes)) > 0;
  });
  return positive && !mesh.face_names().empty();
} catch (const InputError& error) {
  return *error.what() != '\0';
}

inline bool survives_hexahedra(std::string_view bytes, const std::string& name) try {
  const HexMesh mesh = StoredHexMesh(bytes, name, {.has_scalar = true}).part(0, 2);
  const auto is_finite = [](Point x) { return std::isfinite(x[0] + x[1] + x[2]); };
  const auto is_known = [&](int face) {
    return face >= HexElement::inner_face && face < std::ssize(mesh.face_names);
  };
  const auto is_usable = [&](const HexElement& element) {
    return std::ranges::all_of(mesh.positions(element.number, std::array{-1., 0., 1.}),
                               is_finite) &&
           std::ranges::all_of(element.faces, is_known);
  };
  return mesh.own_count <= mesh.element_count && std::ranges::all_of(mesh.elements, is_usable);
} catch (const InputError& error) {
  return std::string_view(error.what()).starts_with(name);
}

// The bytes tell the format, so these differ in their seeds alone.
inline bool survives_hex_msh(std::string_view bytes) {
  return survives_hexahedra(bytes, "any.msh");
}
inline bool survives_re2(std::string_view bytes) { return survives_hexahedra(bytes, "any.re2"); }

inline bool survives_hydro_deck(std::string_view bytes) try {
  tercet::hydro::Config config = tercet::hydro::parse_deck(bytes, "any.in");
  validate(config);
  (void)draw_samples(std::exchange(config.problem.ensemble, {}));  // which the echo leaves out
  return tercet::hydro::parse_deck(format_deck(config), "echo.in").problem == config.problem;
} catch (const InputError& error) {
  return *error.what() != '\0';
}

inline bool survives_waveform(std::string_view bytes) try {
  const tercet::vms::Waveform waveform(bytes, "any.flow");
  return waveform.period() > 0 && std::abs(waveform(0.3)) <= waveform.peak();
} catch (const InputError& error) {
  return std::string_view(error.what()).starts_with("any.flow:");
}

}  // namespace tercet::testing
