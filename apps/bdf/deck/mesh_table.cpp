#include "apps/bdf/deck/mesh_table.h"

#include <fmt/format.h>

namespace tercet::bdf {
namespace {

void read_sides(Settings& settings, MeshConfig& mesh) {
  std::array<std::string, 6>& sides = mesh.box.sides;
  auto [names, kinds] = settings.deck.take_either("mesh.sides", "mesh.boundary");
  if (names == nullptr) {
    constexpr std::array<std::string_view, 2> kind_names{"periodic", "dirichlet"};
    if (kinds == nullptr) kinds = settings.defaults.take("mesh.boundary");
    for (std::size_t side = 0; side < 6 && kinds != nullptr; ++side) {
      if (kinds->list(3)[side / 2].choice(kind_names) == 1) sides[side] = MeshConfig::all_sides;
    }
    return;
  }
  mesh.names_faces = true;
  for (std::size_t side = 0; side < 6; ++side) {
    const std::string& name = names->list(6)[side].text();
    if (name.empty()) names->reject("has an empty name");
    if (name != "periodic") sides[side] = name;
    if (side % 2 == 1 && sides[side].empty() != sides[side - 1].empty()) {
      names->reject(
          fmt::format("makes only one end of {} periodic: the order is x-, x+, y-, y+, z-, z+",
                      "xyz"[side / 2]));
    }
  }
}

void read_box(Settings& settings, const DeckValue& elements, MeshConfig& mesh) {
  HexBox& box = mesh.box;
  std::ranges::transform(elements.list(3), box.elements.begin(), [](const DeckValue& count) {
    constexpr Index most_elements_per_side = 10'000;
    return static_cast<int>(count.whole(1, most_elements_per_side));
  });
  const auto read_corner = [&](const std::string& key, Point& corner) {
    settings.set(key, &DeckValue::point, corner);
    if (const DeckValue* own = settings.deck.take(key)) mesh.shape_origin = {own->origin};
  };
  read_corner("mesh.lower", box.lower);
  read_corner("mesh.upper", box.upper);
  if (std::ranges::min(box.upper - box.lower) <= 0) {
    throw InputError(fmt::format("{} leaves no box from {} to {}", mesh.shape_origin.text,
                                 to_text(box.lower), to_text(box.upper)));
  }
  read_sides(settings, mesh);
  if (const DeckValue* grading = settings.take("mesh.grading")) {
    std::ranges::transform(grading->list(3), box.grading.begin(), &DeckValue::non_negative);
    if (box.grading != Point{}) mesh.shape_origin = {grading->origin};
  }
  if (const DeckValue* deformation = settings.take("mesh.deformation")) {
    box.deformation = deformation->number();
    if (box.deformation != 0) mesh.shape_origin = {deformation->origin};
  }
}

}  // namespace

MeshConfig read_mesh(Settings& settings) {
  MeshConfig mesh{.size_origin = {settings.name}, .shape_origin = {settings.name}};
  const auto [file, elements] = settings.deck.take_either("mesh.file", "mesh.elements");
  if (file != nullptr) {
    mesh.size_origin = {file->origin};
    mesh.shape_origin = {file->path().string()};
    mesh.names_faces = true;
    settings.set("mesh.depth", &DeckValue::positive,
                 mesh.file.emplace(MeshFile{file->path()}).request.depth);
  } else {
    if (elements != nullptr) mesh.size_origin = {elements->origin};
    read_box(settings, *settings.take("mesh.elements"), mesh);
  }
  settings.set_whole("mesh.degree", 1, highest_degree, mesh.degree);
  if (const DeckValue* map = settings.take("mesh.map")) {
    mesh.map = formulas_of(map, 3);
    if (std::ranges::any_of(mesh.map, &Formula::varies_in_time))
      map->reject("must not depend on t");
    mesh.shape_origin = {map->origin};
  }
  return mesh;
}

}  // namespace tercet::bdf
