// tercet-vms-mesh: turns a Gmsh mesh into a file of which each rank reads only its part.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <new>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/mesh/tet/indexed_tet_mesh.h"
#include "common/mesh/tet/indexed_writer.h"
#include "common/run/options.h"

namespace tercet {
namespace {

void convert(const std::filesystem::path& input, const std::filesystem::path& output) {
  require_readable(input);
  std::error_code absent;
  if (equivalent(input, output, absent))
    throw InputError(fmt::format("{}: the output would overwrite the input", output.string()));
  if (is_indexed_mesh(input))
    throw InputError(fmt::format("{}: this is an indexed mesh already", input.string()));
  if (exists(output, absent) && !(is_regular_file(output, absent) && is_indexed_mesh(output))) {
    throw InputError(
        fmt::format("{}: this exists and is not an indexed mesh, so it is kept", output.string()));
  }
  require_writable(output);
  const StoredTetMesh mesh(read_msh(input));
  write_indexed_mesh(mesh, output);
  fmt::print("{}: {} tetrahedra, {} and {} in {}\n", output.string(), mesh.element_count(),
             count_of(mesh.node_count(), "node"), count_of(std::ssize(mesh.face_names()), "face"),
             format_bytes(static_cast<double>(file_size(output))));
}

ExitStatus fail(ExitStatus status, const char* message) {
  std::fprintf(stderr, "error: %s\n", message);
  return status;
}

ExitStatus run(int argc, char** argv) try {
  CLI::App parser(
      "Turns a Gmsh mesh into an indexed one, of which each rank of tercet-vms reads only its "
      "part. One file serves any number of ranks.",
      "tercet-vms-mesh");
  parser.footer("Exit status: 0 done, 2 bad input or usage, 3 the output could not be written.");
  parser.set_version_flag("--version", program_version("vms-mesh"));
  std::string input, output;
  parser.add_option("IN", input, "A Gmsh mesh of tetrahedra")->type_name("FILE")->required();
  parser.add_option("OUT", output, "The file to write, such as NAME.tets, for a deck's mesh.file")
      ->type_name("FILE")
      ->required();
  try {
    parser.parse(argc, argv);
  } catch (const CLI::ParseError& reply) {
    return parser.exit(reply) == 0 ? ExitStatus::done : ExitStatus::bad_input;
  }
  if (output.empty()) throw InputError("OUT is empty");
  convert(input, output);
  return ExitStatus::done;
} catch (const Error& error) {
  return fail(error.status(), error.what());
} catch (const std::bad_alloc&) {
  return fail(ExitStatus::run_failed, "out of memory");
} catch (const std::exception& error) {
  return fail(ExitStatus::run_failed, error.what());
}

}  // namespace
}  // namespace tercet

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
  return static_cast<int>(tercet::run(argc, argv));
}
