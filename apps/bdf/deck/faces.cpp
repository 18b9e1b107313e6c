#include "apps/bdf/deck/faces.h"

#include <sstream>
#include <utility>

#include "apps/bdf/deck/key_tables.h"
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

// A .re2 file's name is the velocity's code, and after any underscore the scalar's.
std::string nek_code(const std::string& name) { return name.substr(0, name.find('_')); }

std::vector<std::string> groups_of(const std::string& face) {
  std::vector<std::string> groups;
  std::istringstream names(face);
  for (std::string name; std::getline(names, name, group_separator);) groups.push_back(name);
  return groups;
}

void require_in_mesh(const Face& table, const MeshSource& mesh) {
  std::set<std::string> names;
  for (const std::string& face : mesh.face_names()) {
    for (const std::string& group : groups_of(face)) names.insert(group);
  }
  if (names.contains(table.name)) return;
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

// A face in several groups needs a table for one, and any others must agree with it.
std::optional<Face> table_for(const std::string& name, std::span<const Face> tables) {
  const std::vector<std::string> groups = groups_of(name);
  std::optional<Face> found;
  for (Face table : tables) {
    if (std::ranges::count(groups, table.name) == 0) continue;
    if (!table.groups.empty()) table.groups = groups;
    if (!found) found = table;
    const std::string own_name = std::exchange(table.name, found->name);
    if (table == *found) continue;
    throw InputError(fmt::format("{}: the faces {} and {} overlap, so their tables must agree",
                                 table.origin.text, quote(own_name), quote(found->name)));
  }
  return found;
}

Face face_for(const std::string& name, std::span<const Face> tables, const MeshSource& mesh) {
  if (std::optional<Face> table = table_for(name, tables)) return std::move(*table);
  const Origin& origin = mesh.config().size_origin;
  for (const auto& [code, type] :
       {std::pair{"W", FaceType::wall}, {"O", FaceType::outflow}, {"SYM", FaceType::symmetry}}) {
    if (mesh.is_nek_file() && nek_code(name) == code) return {name, origin, {name}, type};
  }
  throw InputError(fmt::format(
      "{0} has the face {1}, {2}, and the deck has no [boundary.{3}] for it. If the flow passes "
      "through it inside the mesh, its type is \"interior\"",
      origin.text, quote(groups_of(name).front()), mesh.place_of(name), groups_of(name).front()));
}

void refuse_axis(const MeshSource& mesh) {
  const std::optional<MeshFile>& file = mesh.config().file;
  if (!file || !mesh.is_nek_file() || file->ignores_axis) return;
  for (const std::string& name : mesh.face_names()) {
    if (nek_code(name) != "A") continue;
    throw InputError(fmt::format(
        "{} is axisymmetric, since its face {} is an axis, and there is no axisymmetric flow. Use "
        "a 3D mesh; or for a plane flow, give mesh.ignore = \"axis\"",
        mesh.config().size_origin.text, quote(name)));
  }
}

// Nek's codes I, O and SYM insulate. All others ask for a value or a flux.
void heed_scalar_code(const std::string& code, Face& face, std::vector<Finding>& findings) {
  if (code.empty() || face.gives_scalar()) return;
  const std::string letters = lower_case(code);
  if (letters == "i" || letters == "o" || letters == "on" || letters == "sym" || letters == "a")
    return;
  findings.push_back(wrong(
      "insulated-face",
      fmt::format("the face {0} would be insulated, though its code {1} asks for boundary.{0}.{2}",
                  face.name, quote(code), letters == "t" ? "scalar" : "scalar_flux")));
}

bool varies_in_z(const Flow& flow) {
  std::vector<FieldFormula> fields{flow.velocity.initial,
                                   flow.force,
                                   {flow.perturbation.value_or(Formula())},
                                   flow.scalar.value_or(Equation()).initial};
  for (const Face& face : flow.faces) {
    for (const FieldFormula* formulas : face.formulas()) fields.push_back(*formulas);
  }
  return std::ranges::any_of(fields, [](const FieldFormula& field) {
    return std::ranges::any_of(field, &Formula::varies_in_z);
  });
}

}  // namespace

std::vector<Face> read_faces(TomlDeck& deck, MeshConfig& mesh, bool names_faces,
                             const FieldFormula& exact_velocity) {
  std::vector<Face> faces;
  std::map<std::string, std::string> partners;
  for (const auto& [name, place] : deck.names_below("boundary")) {
    if (!names_faces)
      throw InputError(place +
                       ": a [boundary] table needs mesh.sides or mesh.file to name its face");
    const std::string table = fmt::format("boundary.{}.", name);
    Face face{name, {place}, {name}};
    read_keys(deck, face_keys(face), table, place);
    if (face.type == FaceType::wall && deck.has(table + "velocity"))
      deck.require(table + "velocity", place)
          .reject("needs type = \"velocity\", which a moving wall has too");
    if (face.type == FaceType::interior) {
      if (!mesh.file) deck.require(table + "type", place).reject("is for a face in a mesh file");
      mesh.file->request.interior.push_back(name);
    } else if (face.type == FaceType::periodic) {
      const DeckValue& partner = deck.require(table + "partner", place);
      if (partners[partner.text()] == name) continue;  // each has named the other
      partners[name] = partner.text();
      if (mesh.file) {
        mesh.file->request.periodic.push_back({name, partner.text(), partner.origin});
      } else {
        join_sides(mesh.box, name, partner);
      }
    } else {
      if (face.type == FaceType::velocity && !deck.has(table + "velocity")) {
        if (exact_velocity.empty()) deck.require(table + "velocity", place);
        face.velocity = exact_velocity;
      }
      if (mesh.file) mesh.file->request.bounding.push_back(name);
      faces.push_back(std::move(face));
    }
  }
  return faces;
}

// The sides keep their first values unless [walls] gives others.
Face face_of_all_sides(const Flow& flow) {
  const auto values_of = [&](const Equation& equation) {
    if (!equation.walls.empty()) return equation.walls;
    FieldFormula kept;
    for (const Formula& formula : equation.initial)
      kept.push_back(formula.at_time(flow.time.begin));
    return kept;
  };
  return {.name = MeshConfig::all_sides,
          .origin = flow.mesh.size_origin,
          .type = FaceType::velocity,
          .velocity = values_of(flow.velocity),
          .scalar = flow.scalar ? values_of(*flow.scalar) : FieldFormula()};
}

void match_faces(FlowConfig& config, const MeshSource& mesh) {
  Flow& flow = config.flow;
  refuse_axis(mesh);
  const std::vector<Face> tables = std::exchange(flow.faces, {});
  for (const Face& table : tables) require_in_mesh(table, mesh);
  for (const std::string& name : mesh.face_names()) {
    Face& face = flow.faces.emplace_back(face_for(name, tables, mesh));
    if (!flow.scalar) face.scalar = face.scalar_flux = {};
    heed_scalar_code(mesh.scalar_code(name), face, config.findings);
  }
  flow.is_plane = mesh.is_plane() && !varies_in_z(flow);
  if (const Index pieces = mesh.piece_count(); pieces > 1) {
    config.findings.push_back(
        warning("mesh-pieces",
                fmt::format("{} is in {} pieces that no flow can pass between: if they should be "
                            "one, merge their nodes, and make a named seam \"interior\"",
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
