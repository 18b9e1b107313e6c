// The pieces of an XDMF time series. `link` is an HDF5 file's path from the XDMF file. Names and
// paths are the program's own, and are not escaped.
#pragma once

#include <string>
#include <string_view>

#include "common/io/fields.h"
#include "common/io/hdf5_file.h"

namespace tercet::xdmf {

std::string opening(const std::string& mesh_checksum);
std::string closing();

// `contents` is a grid and its attributes.
std::string frame(Index step, double time, const std::string& contents);

// Those of a whole series.
std::string_view frames_before(std::string_view series, Index step);

std::string grid(const std::string& link, Index points, const ArrayShape& cells, Stored index_type,
                 bool is_plane);
std::string attribute(const std::string& link, const FieldSource& field, const ArrayShape& shape);

}  // namespace tercet::xdmf
