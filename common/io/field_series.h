// Fields over time: NAME/mesh.h5, a NAME/step_NUMBER.h5 for each frame, and NAME.xdmf, which lists
// them for ParaView and VisIt. Every call is collective.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "common/io/fields.h"
#include "common/io/hdf5_file.h"

namespace tercet {

class FieldSeries {
 public:
  // Writes the mesh. Frames before `first_step` stay in the list, if they are of the same mesh.
  // Those of later steps, or of another mesh, are removed.
  FieldSeries(const Communicator& world, std::filesystem::path name, std::string app,
              const FieldMesh& mesh, Index first_step = 0);

  static constexpr const char* frame_pattern = "step_[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]*.h5";

  void write(Index step, double time, std::span<const FieldSource> fields,
             const Attributes& notes = {});

 private:
  const Communicator& world_;
  std::filesystem::path folder_;
  std::string app_;
  ArrayLayout points_;
  ArrayLayout cells_;
  std::string mesh_checksum_;
  std::string mesh_xml_;
  Index listed_bytes_ = 0;  // of the list, up to the end of its last frame
};

}  // namespace tercet
