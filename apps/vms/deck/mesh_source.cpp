#include "apps/vms/deck/mesh_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/mesh/tet/box_tet_mesh.h"
#include "common/mesh/tet/indexed_tet_mesh.h"
#include "common/mesh/tet/stored_tet_mesh.h"

namespace tercet::vms {
namespace {

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + quote(name);
  return text;
}

// The deck's faces. Throws if the mesh lacks one.
std::vector<std::string> used_faces(const Config& config, const std::vector<std::string>& offered) {
  std::vector<std::string> used;
  for (const Face& face : config.problem.faces) {
    if (std::ranges::find(offered, face.name) == offered.end()) {
      const std::vector<std::string_view> known(offered.begin(), offered.end());
      throw InputError(fmt::format(
          "{}: the mesh has no face {} on its boundary. Its faces are {}{}", face.origin.text,
          quote(face.name), listed(offered), suggestion(face.name, known)));
    }
    used.push_back(face.name);
  }
  return used;
}

void refuse_any(const std::vector<std::string>& unused, const Config& config,
                const std::vector<std::string>& offered) {
  if (unused.empty()) return;
  throw InputError(
      fmt::format("{}: there is no [boundary.NAME] table for {}. The mesh's faces are {}",
                  config.name, listed(unused), listed(offered)));
}

void check_inner_faces(std::vector<std::string> inner, Config& config) {
  for (const Face& face : config.interior_faces) {
    if (std::erase(inner, face.name) == 0)
      throw InputError(
          fmt::format("{}: no face {} lies inside the mesh", face.origin.text, quote(face.name)));
  }
  if (inner.empty()) return;
  config.findings.push_back(wrong(
      "inner-face",
      fmt::format(
          "{}: the flow would pass through {}, inside the mesh. If it should, give such a face "
          "type = \"interior\"; for a wall, mesh each of its sides apart",
          config.mesh_file.string(), listed(inner))));
}

std::unique_ptr<TetMesh> open_box(Config& config, const BoxConfig& box) {
  check_inner_faces({}, config);
  std::set<std::string> names(box.sides.begin(), box.sides.end());
  const std::vector<std::string> offered(names.begin(), names.end());
  for (const std::string& name : used_faces(config, offered)) names.erase(name);
  refuse_any({names.begin(), names.end()}, config, offered);
  const auto place = [box](Point unit) {
    Point at{};
    for (std::size_t d = 0; d < 3; ++d) at[d] = std::lerp(box.lower[d], box.upper[d], unit[d]);
    return box.map ? (*box.map)(at, 0) : at;
  };
  return std::make_unique<BoxTetMesh>(box.cells, place, box.sides);
}

}  // namespace

std::unique_ptr<TetMesh> open_mesh(Config& config) {
  if (config.problem.box) return open_box(config, *config.problem.box);
  const std::string name = config.mesh_file.string();
  config.is_mesh_read_whole = !is_indexed_mesh(config.mesh_file);
  std::unique_ptr<FileTetMesh> mesh;
  if (config.is_mesh_read_whole) {
    mesh = std::make_unique<StoredTetMesh>(read_msh(config.mesh_file));
  } else {
    mesh = std::make_unique<IndexedTetMesh>(config.mesh_file);
  }
  const std::vector<std::string> offered = mesh->face_names();
  refuse_any(mesh->faces_beyond(used_faces(config, offered)), config, offered);
  check_inner_faces(mesh->inner_faces(), config);
  config.input_files.push_back({name, mesh->checksum()});
  return mesh;
}

std::optional<std::string> advice_on_reading(const Config& config, Index elements, int ranks) {
  constexpr Index large_mesh = 1'000'000;
  constexpr int many_ranks = 4;
  if (!config.is_mesh_read_whole || elements < large_mesh || ranks < many_ranks) return {};
  std::filesystem::path indexed = config.mesh_file;
  return fmt::format(
      "{0}: each of the {1} ranks reads all {2} tetrahedra. To have each read only its part, run "
      "tercet-vms-mesh {0} {3} once, and give that file as mesh.file",
      config.mesh_file.string(), ranks, elements,
      indexed.replace_extension(indexed_mesh_extension).string());
}

bool same_mesh_file(const Config& a, const Config& b) {
  if (a.mesh_file.empty() || b.mesh_file.empty()) return a.mesh_file == b.mesh_file;
  std::error_code ignored;
  if (equivalent(a.mesh_file, b.mesh_file, ignored)) return true;
  return file_size(a.mesh_file, ignored) == file_size(b.mesh_file, ignored) &&
         read_file(a.mesh_file, longest_msh_file) == read_file(b.mesh_file, longest_msh_file);
}

}  // namespace tercet::vms
