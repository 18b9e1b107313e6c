// The benchmarks of Poisson's equation hold their solution at 0 on every face.
#pragma once

#include "apps/bdf/deck/mesh_source.h"
#include "common/base/error.h"

namespace tercet::bdf {

inline std::vector<bool> every_face(const MeshSource& mesh) {
  std::vector<bool> faces(mesh.face_names().size(), true);
  return faces;
}

inline void require_faces(const MeshSource& mesh) {
  if (!mesh.face_names().empty()) return;
  throw InputError(mesh.config().size_origin.text +
                   " is periodic all round, and this mode needs a wall");
}

}  // namespace tercet::bdf
