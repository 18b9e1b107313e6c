#include "common/run/options.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet {
namespace {

Override parse_override(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(fmt::format("--set {}: expected KEY=VALUE", quote(text)));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void add_team_size(TeamSizes& sizes, const std::string& text) {
  const std::size_t equals = text.find('=');
  const bool has_kernel = equals != std::string::npos;
  const char* const last = text.data() + text.size();
  int size = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (has_kernel ? equals + 1 : 0), last, size);
  if (error != std::errc() || end != last || size < 1) {
    throw InputError(
        fmt::format("--team-size {}: expected [KERNEL=]N with N at least 1", quote(text)));
  }
  sizes[has_kernel ? text.substr(0, equals) : ""] = size;
}

}  // namespace

std::string program_version(const std::string& app_name) {
  return fmt::format("tercet-{} {}", app_name, TERCET_VERSION);
}

Options parse_options(const Usage& usage, int argc, const char* const* argv) {
  Options options;
  options.program = std::filesystem::path(argv[0]).filename().string();
  std::string backend = "auto";
  std::vector<std::string> overrides;
  std::vector<std::string> team_sizes;

  CLI::App parser(usage.summary, options.program);
  parser.option_defaults()->take_last();
  parser.footer(
      "CPU threads follow OMP_NUM_THREADS.\n"
      "Exit status: 0 done, 1 verification failed, 2 bad input or usage, 3 the run failed.");
  parser.set_version_flag("--version", program_version(usage.name));
  parser.add_option("DECK,--file,--in", options.deck, usage.deck)
      ->type_name("FILE")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  parser.add_option("--backend", backend, "auto is a GPU if there is one, otherwise cpu")
      ->type_name("")
      ->check(CLI::IsMember({"auto", "cpu", "opencl", "cuda"}));
  parser.add_option("--device", options.device, "A device's number, or part of its name")
      ->type_name("N|NAME");
  parser.add_flag("--list-devices", options.list_devices, "List each backend's devices and stop");
  parser.add_option("--team-size", team_sizes, "Lanes per team on opencl and cuda; repeatable")
      ->type_name("[KERNEL=]N")
      ->take_all()
      ->allow_extra_args(false);
  parser.add_option("--set", overrides, "Override a deck setting; repeatable")
      ->type_name("KEY=VALUE")
      ->take_all()
      ->allow_extra_args(false);
  parser.add_option("--output-dir", options.output_dir, "Where output goes (default: here)")
      ->type_name("DIR");
  parser.add_option("--json", options.report, "Write the run report")->type_name("FILE");
  parser.add_option("--reference", options.reference, "Verify against these values")
      ->type_name("FILE");
  parser.add_flag("--check", options.check, "Validate the deck, print the memory needed and stop");
  parser.add_flag("--profile", options.profile, "Time each kernel and print a table");
  parser.add_flag("--quiet", options.quiet, "Print only warnings and errors");

  try {
    parser.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    options.reply = parser.help();
  } catch (const CLI::CallForVersion& version) {
    options.reply = version.what() + std::string("\n");
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (see --help)", error.what()));
  }
  for (const Backend known : all_backends) {
    if (backend == backend_name(known)) options.backend = known;
  }
  for (const std::string& text : overrides) options.overrides.push_back(parse_override(text));
  for (const std::string& text : team_sizes) add_team_size(options.team_sizes, text);
  return options;
}

}  // namespace tercet
