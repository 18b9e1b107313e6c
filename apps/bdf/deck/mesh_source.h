// The mesh that a deck asks for: a box or a file, moved by any map.
#pragma once

#include "apps/bdf/deck/mesh_config.h"
#include "common/base/files.h"

namespace tercet::bdf {

class MeshSource {
 public:
  // Reads any file. Throws InputError. `shares` are for a box.
  MeshSource(MeshConfig config, HexBox::Shares shares);

  [[nodiscard]] const MeshConfig& config() const { return config_; }
  [[nodiscard]] HexBox::Shares shares() const { return shares_; }

  // Whether another deck's mesh is this one.
  [[nodiscard]] bool holds(const MeshConfig& other) const;

  [[nodiscard]] Index element_count() const;
  [[nodiscard]] std::vector<std::string> face_names() const;  // in order
  [[nodiscard]] bool is_periodic(const std::string& face) const;
  [[nodiscard]] bool is_nek_file() const { return stored_ && stored_->is_nek_file(); }
  [[nodiscard]] bool is_plane() const;  // a 2D file, which no map has bent
  [[nodiscard]] std::string scalar_code(const std::string& face) const {
    return stored_ ? stored_->scalar_code(face) : "";
  }
  [[nodiscard]] Index piece_count() const { return stored_ ? stored_->piece_count() : 1; }
  [[nodiscard]] std::vector<InputFile> input_files() const;

  // "8 x 8 x 8 elements of degree 7"
  [[nodiscard]] std::string description() const;

  // "first on element 7 at (1, 0.5, 2)", for one of face_names().
  [[nodiscard]] std::string place_of(const std::string& face) const;

  // Its positions throw InputError where the map is not finite.
  [[nodiscard]] HexMesh part(int rank, int ranks) const;

 private:
  MeshConfig config_;
  HexBox::Shares shares_;
  std::optional<StoredHexMesh> stored_;
};

}  // namespace tercet::bdf
