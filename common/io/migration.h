// The versions of array files, and the one place that brings an old file up to date as it is
// opened.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/io/hdf5_file.h"

namespace tercet {

inline constexpr const char* checkpoint_format = "tercet checkpoint";
inline constexpr const char* frame_format = "tercet field file";
inline constexpr const char* mesh_format = "tercet mesh";

// Frames name their mesh by a checksum that covers its version, so that one must stay.
inline Index current_version(const std::string& format) { return format == mesh_format ? 1 : 2; }

using SmallArrays = std::map<std::string, std::vector<double>>;

// Adds the attributes that a file of an earlier version may lack. Returns the arrays that stand in
// for those it may lack.
SmallArrays migrate(Attributes& attributes);

}  // namespace tercet
