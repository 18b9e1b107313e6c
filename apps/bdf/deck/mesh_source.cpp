#include "apps/bdf/deck/mesh_source.h"

#include <fmt/format.h>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet::bdf {
namespace {

std::string bytes_of(const MeshFile& file) {
  constexpr std::size_t longest_mesh_file = std::size_t{16} << 30;
  return read_file(file.path, longest_mesh_file);
}

}  // namespace

MeshSource::MeshSource(MeshConfig config, HexBox::Shares shares)
    : config_(std::move(config)), shares_(shares) {
  if (!config_.file) return;
  const MeshFile& file = *config_.file;
  const StoredHexMesh& stored = stored_.emplace(bytes_of(file), file.path.string(), file.request);
  if (!stored.is_plane() && file.request.depth != HexFileRequest().depth)
    throw InputError(config_.size_origin.text + " is a 3D mesh, and mesh.depth is for 2D ones");
}

bool MeshSource::holds(const MeshConfig& other) const {
  if (other != config_) return false;
  if (!other.file || !config_.file || other.file->path == config_.file->path) return true;
  std::error_code ignored;
  return file_size(other.file->path, ignored) == file_size(config_.file->path, ignored) &&
         bytes_of(*other.file) == bytes_of(*config_.file);
}

Index MeshSource::element_count() const {
  return stored_ ? stored_->element_count() : config_.box.element_count();
}

std::vector<std::string> MeshSource::face_names() const {
  return stored_ ? stored_->face_names() : config_.box.face_names();
}

bool MeshSource::is_periodic(const std::string& face) const {
  return stored_ && std::ranges::count(stored_->periodic_names(), face) > 0;
}

bool MeshSource::is_plane() const {
  const FieldFormula& map = config_.map;
  return stored_ && stored_->is_plane() &&
         (map.empty() || (!map[0].varies_in_z() && !map[1].varies_in_z() && map[2].text() == "z"));
}

std::vector<InputFile> MeshSource::input_files() const {
  if (!stored_ || !config_.file) return {};
  return {{config_.file->path, stored_->checksum()}};
}

std::string MeshSource::description() const {
  const auto [x, y, z] = config_.box.elements;
  return fmt::format("{} of degree {}",
                     stored_ ? count_of(element_count(), "element")
                             : fmt::format("{} x {} x {} elements", x, y, z),
                     config_.degree);
}

std::string MeshSource::place_of(const std::string& face) const {
  if (stored_) return "first on " + stored_->first_element_on(face);
  const auto side = std::ranges::find(config_.box.sides, face) - config_.box.sides.begin();
  return fmt::format("at the {} end of {}", side % 2 == 0 ? "lower" : "upper", "xyz"[side / 2]);
}

HexMesh MeshSource::part(int rank, int ranks) const {
  HexMesh mesh = stored_ ? stored_->part(rank, ranks) : config_.box.part(rank, ranks, shares_);
  if (config_.map.empty()) return mesh;
  mesh.positions = [unmapped = mesh.positions, map = config_.map](Index number,
                                                                  std::span<const double> nodes) {
    std::vector<Point> positions = unmapped(number, nodes);
    for (Point& x : positions) x = {map[0](x, 0), map[1](x, 0), map[2](x, 0)};
    return positions;
  };
  return mesh;
}

}  // namespace tercet::bdf
