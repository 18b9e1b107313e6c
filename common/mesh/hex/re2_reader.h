// Nek's .re2 format, versions 1 to 4, in either byte order.
#pragma once

#include "common/mesh/hex/hex_file.h"

namespace tercet {

// Keeps the fluid elements. Throws InputError with the name, the element and the cause.
HexFile parse_re2(std::string_view bytes, const std::string& name, const HexFileRequest& request);

}  // namespace tercet
