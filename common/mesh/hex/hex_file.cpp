#include "common/mesh/hex/hex_file.h"

#include <fmt/format.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/mesh/hex/msh_hex_reader.h"
#include "common/mesh/hex/re2_reader.h"

namespace tercet {
namespace {

const char* why_no_hex_file(std::string_view text) {
  if (text.empty()) return "the file is empty";
  if (text.starts_with("\x1f\x8b")) return "the file is compressed: run gunzip on it";
  if (text.starts_with("version https://git-lfs")) {
    return "this is a Git LFS pointer, not a mesh: run git lfs pull";
  }
  if (lower_case(text.substr(0, 80)).find("* parameters") != std::string::npos) {
    return "this is a Nek .rea file: convert it to .re2 with Nek5000's reatore2";
  }
  return "this is neither a Gmsh .msh file, which begins with $MeshFormat, nor a Nek .re2 file, "
         "which begins with #v00";
}

HexFile parse_hex_file(std::string_view bytes, const std::string& name,
                       const HexFileRequest& request) {
  if (bytes.starts_with("#v0")) return parse_re2(bytes, name, request);
  std::string_view text = without_bom(bytes);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.starts_with("$MeshFormat") || text.starts_with("$Comments") ||
      text.starts_with("$NOD")) {
    return parse_msh_hexahedra(bytes, name, request);
  }
  refuse_utf16(bytes, name);
  throw InputError(fmt::format("{}: {}", name, why_no_hex_file(text)));
}

}  // namespace

std::string HexFile::describe(std::size_t element) const {
  return fmt::format("element {} at {}", tags[element], to_text(shapes.centre(element)));
}

void HexFile::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", name, cause));
}

HexFile read_hex_file(std::string_view bytes, const std::string& name,
                      const HexFileRequest& request) {
  HexFile file = parse_hex_file(bytes, name, request);
  file.shapes.is_mirrored.resize(file.shapes.size());
  for (std::size_t element = 0; element < file.shapes.size(); ++element) {
    const int sign = file.shapes.orientation(element);
    if (sign == 0) {
      file.refuse(file.describe(element) +
                  " is folded or degenerate: its Jacobian is zero or changes sign");
    }
    file.shapes.is_mirrored[element] = sign < 0;
  }
  return file;
}

}  // namespace tercet
