// Fields over time: NAME/mesh.h5, a NAME/step_NUMBER.h5 for each frame, and NAME.xdmf, which lists
// them for ParaView and VisIt. Every call is collective.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "common/io/fields.h"

namespace tercet {

class FieldSeries {
 public:
  // Writes the mesh. Frames before `first_step` stay in the list, if they are of the same mesh.
  FieldSeries(const Communicator& world, std::filesystem::path name, std::string app,
              FieldMesh mesh, Index first_step = 0);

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
  std::string xml_;  // up to the end of the last frame
};

}  // namespace tercet
