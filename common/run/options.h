// The command line, which is the same for every app. docs/command-line.md describes it.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/deck/sampling.h"
#include "common/device/device.h"

namespace tercet {

struct Options {
  std::string program;  // the name that the executable was called by
  std::optional<std::filesystem::path> deck;
  std::optional<Backend> backend;  // none for auto
  std::string device;
  Precision precision = Precision::in_double;
  TeamSizes team_sizes;
  std::optional<Route> route;  // none for auto
  std::vector<Override> overrides;
  std::filesystem::path output_dir = ".";
  std::optional<std::filesystem::path> report;
  std::optional<std::filesystem::path> reference;
  std::map<std::string, std::filesystem::path> own_paths;  // by the flag of Usage::own_paths
  std::optional<Index> fields_every;                       // steps; 0 for only at the end
  std::optional<Index> checkpoint_every;
  std::optional<std::filesystem::path> restart;
  EnsembleRequest ensemble;
  std::optional<double> burn_in;     // seconds
  std::optional<double> slow_limit;  // per cent
  double hang_limit = 600;           // seconds
  std::optional<std::filesystem::path> trace;
  std::optional<Index> for_ranks;
  std::optional<double> device_memory, host_memory;  // GiB for each of those
  std::set<std::string> allowed;                     // codes of findings
  bool pin = true;
  bool in_turn = false;
  bool list_devices = false;
  bool check = false;
  std::optional<bool> profile;  // none leaves it to the deck
  bool same_bits = false;
  bool quiet = false;
  std::string reply;  // to --help or --version: print it and stop
};

// What the help says about one app.
struct Usage {
  std::string name;  // "hydro"
  std::string summary;
  std::string deck;

  // An option of this app alone, which names a place for output.
  struct PathOption {
    std::string flag;
    std::string kind;  // "FILE" or "DIR"
    std::string help;
  };
  std::vector<PathOption> own_paths;
};

// "tercet-hydro 0.2.0"
std::string program_version(const std::string& app_name);

// Throws InputError.
Options parse_options(const Usage& usage, int argc, const char* const* argv);

// Only `report`, `reference` and `check`, which a command line may have though it is refused.
Options report_options(int argc, const char* const* argv);

}  // namespace tercet
