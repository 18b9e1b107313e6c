// Hexahedra, or quadrangles to extrude, from a Gmsh MSH file.
#pragma once

#include "common/mesh/hex/hex_file.h"

namespace tercet {

// Throws InputError with the name, the place and the cause.
HexFile parse_msh_hexahedra(std::string_view bytes, const std::string& name,
                            const HexFileRequest& request);

}  // namespace tercet
