#include "apps/bdf/deck/faces.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "common/base/text.h"

namespace tercet::bdf {
namespace {

void join_sides(HexBox& box, const std::string& name, const DeckValue& partner) {
  bool is_joined = false;
  for (std::size_t side = 0; side < 6; ++side) {
    if (box.sides[side] != name || box.sides[side ^ 1U] != partner.text()) continue;
    box.sides[side] = box.sides[side ^ 1U] = "";
    is_joined = true;
  }
  if (!is_joined ||
      std::ranges::count(box.sides, name) + std::ranges::count(box.sides, partner.text()) > 0)
    partner.reject("must name the sides of the box that lie opposite " + quote(name));
}

void read_conditions(Settings& settings, const FieldFormula& exact_velocity, Face& face) {
  TomlDeck& deck = settings.deck;
  const std::string table = fmt::format("boundary.{}.", face.name);
  if (face.type == FaceType::velocity) {
    face.velocity = deck.has(table + "velocity") || exact_velocity.empty()
                        ? formulas_of(&settings.require(table + "velocity", face.origin.text), 3)
                        : exact_velocity;
  } else if (face.type == FaceType::outflow) {
    if (const DeckValue* value = deck.take(table + "pressure"))
      face.pressure = formulas_of(value, 1);
    face.normal_gradient = formulas_of(deck.take(table + "normal_gradient"), 3);
    settings.set(table + "backflow_speed", &DeckValue::positive, face.backflow_speed);
  }
  const auto [value, flux] = deck.take_either(table + "scalar", table + "scalar_flux");
  face.scalar = formulas_of(value, 1);
  face.scalar_flux = formulas_of(flux, 1);
}

// Its sides keep their first values unless [walls] gives others.
Face face_of_all_sides(const Flow& flow) {
  const auto values_of = [&](const Equation& equation) {
    if (!equation.walls.empty()) return equation.walls;
    FieldFormula kept;
    for (const Formula& formula : equation.initial)
      kept.push_back(formula.at_time(flow.time.begin));
    return kept;
  };
  return {.name = MeshConfig::all_sides,
          .type = FaceType::velocity,
          .velocity = values_of(flow.velocity),
          .scalar = flow.scalar ? values_of(*flow.scalar) : FieldFormula()};
}

// A .re2 file's name is the velocity's code, and after any underscore the scalar's.
std::optional<FaceType> type_of_nek_code(const std::string& name) {
  const std::string code = name.substr(0, name.find('_'));
  if (code == "W") return FaceType::wall;
  if (code == "O") return FaceType::outflow;
  if (code == "SYM") return FaceType::symmetry;
  return std::nullopt;
}

void require_in_mesh(const Face& table, const MeshSource& mesh) {
  const std::vector<std::string> names = mesh.face_names();
  if (std::ranges::count(names, table.name) > 0) return;
  if (mesh.is_periodic(table.name)) {
    throw InputError(fmt::format("{}: the face {} is periodic, and needs no table",
                                 table.origin.text, quote(table.name)));
  }
  const std::vector<std::string_view> known(names.begin(), names.end());
  const std::string hint = mesh.is_nek_file()
                               ? "; with a scalar, and only then, a name holds its code too"
                               : suggestion(table.name, known);
  throw InputError(fmt::format("{}: the mesh has no face {}{} (it has {})", table.origin.text,
                               quote(table.name), hint,
                               names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "))));
}

}  // namespace

std::vector<Face> read_faces(Settings& settings, MeshConfig& mesh,
                             const FieldFormula& exact_velocity) {
  std::vector<Face> faces;
  std::map<std::string, std::string> partners;
  for (const auto& [name, place] : settings.deck.names_below("boundary")) {
    if (!mesh.names_faces)
      throw InputError(place +
                       ": a [boundary] table needs mesh.sides or mesh.file to name its face");
    const std::string table = fmt::format("boundary.{}.", name);
    const std::size_t type = settings.require(table + "type", place).choice(face_type_names);
    if (face_type_names[type] != "periodic") {
      faces.push_back({name, {place}, static_cast<FaceType>(type)});
      read_conditions(settings, exact_velocity, faces.back());
      continue;
    }
    const DeckValue& partner = settings.require(table + "partner", place);
    if (partners[partner.text()] == name) continue;  // each has named the other
    partners[name] = partner.text();
    if (mesh.file) {
      mesh.file->request.periodic.push_back({name, partner.text(), partner.origin});
    } else {
      join_sides(mesh.box, name, partner);
    }
  }
  return faces;
}

void match_faces(FlowConfig& config, const MeshSource& mesh) {
  Flow& flow = config.flow;
  if (!flow.mesh.names_faces) {
    flow.faces.assign(mesh.face_names().size(), face_of_all_sides(flow));
    return;
  }
  const std::vector<Face> tables = std::exchange(flow.faces, {});
  for (const Face& table : tables) require_in_mesh(table, mesh);
  for (const std::string& name : mesh.face_names()) {
    const auto table = std::ranges::find(tables, name, &Face::name);
    const std::optional<FaceType> usual =
        mesh.is_nek_file() ? type_of_nek_code(name) : std::nullopt;
    if (table == tables.end() && !usual) {
      throw InputError(
          fmt::format("{} has the face {}, {}, and the deck has no [boundary.{}] for it",
                      flow.mesh.size_origin.text, quote(name), mesh.place_of(name), name));
    }
    Face& face = flow.faces.emplace_back(
        table != tables.end() ? *table
                              : Face{name, flow.mesh.size_origin, usual.value_or(FaceType::wall)});
    if (!flow.scalar) face.scalar = face.scalar_flux = {};
    const bool wants_value = mesh.is_nek_file() && (name.ends_with("_t") || name.ends_with("_f"));
    if (wants_value && face.scalar.empty() && face.scalar_flux.empty()) {
      config.findings.push_back(
          wrong("insulated-face",
                fmt::format("the face {0} is insulated, though its code asks for boundary.{0}.{1}",
                            name, name.ends_with("_t") ? "scalar" : "scalar_flux")));
    }
  }
  if (const Index pieces = mesh.piece_count(); pieces > 1) {
    config.findings.push_back(
        warning("mesh-pieces",
                fmt::format("{} is in {} pieces that no flow can pass between: if they should be "
                            "one, merge their nodes and take the name off the seam",
                            flow.mesh.size_origin.text, pieces)));
  }
  if (flow.mean_velocity && flow.has_face(FaceType::outflow)) {
    const Face& outflow = *std::ranges::find(flow.faces, FaceType::outflow, &Face::type);
    throw InputError(
        fmt::format("{}: the face {} is an outflow, and fluid.mean_velocity allows none",
                    outflow.origin.text, quote(outflow.name)));
  }
}

}  // namespace tercet::bdf
