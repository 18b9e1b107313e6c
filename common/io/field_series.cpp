#include "common/io/field_series.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>
#include <utility>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/io/array_writer.h"
#include "common/io/migration.h"
#include "common/io/xdmf.h"

namespace tercet {
namespace {

std::filesystem::path list_of(std::filesystem::path folder) { return folder += ".xdmf"; }

void remove_frames_after(const std::filesystem::path& folder, Index step) {
  for (const std::filesystem::path& frame : files_matching(folder, FieldSeries::frame_pattern)) {
    const std::string name = frame.stem().string();
    const std::optional<double> number = parse_number(name.substr(name.find('_') + 1));
    if (number > static_cast<double>(step)) remove_file(frame);
  }
}

// Writes the mesh's arrays, and returns their description.
std::string write_mesh(ArrayWriter& file, const std::string& link, const FieldMesh& mesh) {
  if (!mesh.x.empty()) {
    file.write("x", mesh.x);
    file.write("y", mesh.y);
  }
  const Index points = size_of(mesh.points.shape());
  const Stored type = points <= std::numeric_limits<int>::max() ? Stored::int32 : Stored::int64;
  file.write("points", mesh.points.flattened(), mesh.positions, 3);
  file.write("cells", mesh.cells.flattened(), mesh.corners, mesh.corners_per_cell, type);
  return xdmf::grid(link, points, {size_of(mesh.cells.shape()), mesh.corners_per_cell}, type,
                    !mesh.x.empty());
}

}  // namespace

FieldSeries::FieldSeries(const Communicator& world, std::filesystem::path name, std::string app,
                         const FieldMesh& mesh, Index first_step)
    : world_(world),
      folder_(std::move(name)),
      app_(std::move(app)),
      points_(mesh.points),
      cells_(mesh.cells) {
  mesh_checksum_ =
      ArrayWriter::write_file(world, folder_ / "mesh.h5", mesh_format, [&](ArrayWriter& file) {
        mesh_xml_ = write_mesh(file, folder_.filename() / "mesh.h5", mesh);
      });
  world.together([&] {
    if (!world.is_root()) return;
    constexpr std::size_t longest_list = 1 << 30;
    std::string xml = xdmf::opening(mesh_checksum_);
    bool continues = first_step > 0;
    if (std::error_code absent; continues && exists(list_of(folder_), absent)) {
      const std::string earlier = read_file(list_of(folder_), longest_list);
      continues = earlier.starts_with(xml);
      if (continues) xml += xdmf::frames_before(earlier, first_step);
    }
    Draft(list_of(folder_), xml + xdmf::closing()).publish();
    listed_bytes_ = std::ssize(xml);
    remove_frames_after(folder_, continues ? first_step : -1);
  });
}

void FieldSeries::write(Index step, double time, std::span<const FieldSource> fields,
                        const Attributes& notes) {
  const std::string name = fmt::format("step_{:08}.h5", step);
  std::string contents = mesh_xml_;
  ArrayWriter::write_file(world_, folder_ / name, frame_format, [&](ArrayWriter& file) {
    file.set("app", app_);
    file.set("step", step);
    file.set("time", time);
    file.set("mesh_checksum", mesh_checksum_);
    for (const auto& [key, value] : notes) file.set(key, value);
    std::vector<std::string> on_cells;
    for (const FieldSource& field : fields) {
      const ArrayLayout& layout = field.centre == Centre::point ? points_ : cells_;
      file.write(field.name, layout, field.values(), field.width);
      contents += xdmf::attribute(folder_.filename() / name, field, layout.shape(field.width));
      for (int number = 0; const std::string& label : field.labels)
        file.set(fmt::format("{}.{}", field.name, ++number), label);
      if (field.centre == Centre::cell) on_cells.push_back(field.name);
    }
    file.set("cell_fields", fmt::format("{}", fmt::join(on_cells, " ")));
  });
  world_.together([&] {
    if (!world_.is_root()) return;
    const std::string frame = xdmf::frame(step, time, contents);
    replace_end(list_of(folder_), listed_bytes_, frame + xdmf::closing());
    listed_bytes_ += std::ssize(frame);
  });
}

}  // namespace tercet
