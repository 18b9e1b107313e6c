#include "common/run/options.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet {
namespace {

Override parse_override(const char* option, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(fmt::format("{} {}: expected KEY=VALUE", option, quote(text)));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Index parse_whole(const std::string& option, const std::string& text, Index least, Index most) {
  const double number = parse_number(text).value_or(-1);
  if (number < static_cast<double>(least) || number > static_cast<double>(most) ||
      number != std::floor(number)) {
    throw InputError(fmt::format("{} {}: expected a whole number from {} to {}", option,
                                 quote(text), least, most));
  }
  return static_cast<Index>(number);
}

double parse_positive(const std::string& option, const std::string& text, double most) {
  const double number = parse_number(text).value_or(0);
  if (number > 0 && number <= most) return number;
  throw InputError(
      fmt::format("{} {}: expected a number above 0, and at most {}", option, quote(text), most));
}

// In reverse, as CLI11 takes them. Any other word after --profile is the deck.
std::vector<std::string> arguments_of(int argc, const char* const* argv) {
  std::vector<std::string> words;
  for (const std::string word : std::span(argv + 1, argv + argc)) {
    if (!words.empty() && words.back() == "--profile" && (word == "true" || word == "false")) {
      words.back() += "=" + word;
    } else {
      words.push_back(word);
    }
  }
  return {words.rbegin(), words.rend()};
}

}  // namespace

std::string program_version(const std::string& app_name) {
  return fmt::format("tercet-{} {}", app_name, TERCET_VERSION);
}

Options report_options(int argc, const char* const* argv) try {
  Options options;
  CLI::App parser;
  parser.allow_extras();
  parser.add_option("--json", options.report);
  parser.add_option("--reference", options.reference);
  parser.add_flag("--check,--version,--list,--list-devices", options.check);
  parser.parse(argc, argv);
  return options;
} catch (const CLI::ParseError&) {
  return {};
}

Options parse_options(const Usage& usage, int argc, const char* const* argv) {
  Options options;
  options.program = std::filesystem::path(argv[0]).filename().string();
  std::string backend = "auto", staging = "auto", precision = "double";
  std::vector<std::string> backend_names{backend};
  for (const BackendRow& row : backend_table) backend_names.emplace_back(row.name);
  std::vector<std::string> overrides, team_sizes, variations;

  CLI::App parser(usage.summary, options.program);
  parser.option_defaults()->take_last();
  parser.footer(
      "CPU threads follow OMP_NUM_THREADS.\n"
      "Exit status: 0 done, 1 verification failed, 2 bad input or usage, 3 the run failed or was "
      "stopped.");
  parser.set_version_flag("--version", program_version(usage.name));
  const auto add = [&](const std::string& name, const char* kind, auto& value, const char* help) {
    return parser.add_option(name, value, help)->type_name(kind);
  };
  const auto add_list = [&](const char* name, const char* kind, auto& values, const char* help) {
    return add(name, kind, values, help)->take_all()->allow_extra_args(false);
  };
  const auto add_whole = [&](const std::string& name, std::optional<Index>& number,
                             const std::string& help, Index least = 0,
                             Index most = 1'000'000'000'000) {
    const auto read = [=, &number](const std::string& text) {
      number = parse_whole(name, text, least, most);
    };
    return parser.add_option_function<std::string>(name, read, help)->type_name("N");
  };
  const auto add_positive = [&](const std::string& name, const char* kind, auto& number,
                                const std::string& help, double most) {
    const auto read = [=, &number](const std::string& text) {
      number = parse_positive(name, text, most);
    };
    return parser.add_option_function<std::string>(name, read, help)->type_name(kind);
  };

  add("DECK,--file,--in", "FILE", options.deck, usage.deck.c_str())
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  add("--backend", "", backend, "auto is a GPU if there is one, otherwise cpu")
      ->check(CLI::IsMember(backend_names));
  add("--device", "N|NAME", options.device, "A device's number, or part of its name");
  parser.add_flag("--list-devices,--list", options.list_devices,
                  "List each backend's devices and stop");
  add("--precision", "", precision, "Of the arithmetic, in an app that has both")
      ->check(
          CLI::IsMember(std::vector<std::string>(precision_names.begin(), precision_names.end())));
  add_list("--team-size", "[KERNEL=]N", team_sizes,
           "Lanes per team on a GPU or with opencl; repeatable");
  add("--staging-buffer", "", staging,
      "Whether halos pass through host memory; with auto, a GPU's do")
      ->check(CLI::IsMember({"auto", "true", "false"}));
  add_list("--set", "KEY=VALUE", overrides, "Override a deck setting; repeatable");
  add("--output-dir", "DIR", options.output_dir, "Where output goes (default: here)");
  add("--json", "FILE", options.report, "Write the run report");
  add("--reference", "FILE", options.reference, "Verify against these values");
  parser.add_flag("--same-bits", options.same_bits,
                  "Also require the checksum of a report that --reference names");
  add_list("--allow", "CODE", options.allowed,
           "Go on in spite of the finding with this code; repeatable")
      ->delimiter(',');
  for (const Usage::PathOption& own : usage.own_paths) {
    const auto read = [&](const std::string& path) { options.own_paths[own.flag] = path; };
    parser.add_option_function<std::string>(own.flag, read, own.help)->type_name(own.kind);
  }
  const std::string when = " every N steps and at the end (0: only then)";
  add_whole("--fields-every", options.fields_every, "Write fields.xdmf and fields/" + when);
  add_whole("--checkpoint-every", options.checkpoint_every,
            "Write checkpoint.h5" + when + "; an ensemble, between batches");
  add("--restart", "FILE", options.restart, "Continue from a checkpoint");
  add_list("--vary", "KEY=VALUES", variations,
           "Run an ensemble over A,B,C, range(FIRST,LAST,COUNT), uniform(LOW,HIGH) or "
           "normal(MEAN,SD)");
  add_whole("--samples", options.ensemble.samples, "How many samples to draw", 1, most_samples);
  add_whole("--seed", options.ensemble.seed, "The seed of the draws (default 0)");
  parser.add_flag("--in-turn", options.in_turn, "Run samples one at a time, in less memory");
  parser.add_flag("--check", options.check, "Validate the deck, print the memory needed and stop");
  add_whole("--for-ranks", options.for_ranks,
            "With --check: only size the deck for this many ranks, on any machine", 1, 10'000'000)
      ->needs("--check");
  add_positive("--device-memory", "GIB", options.device_memory,
               "What each of those ranks' GPUs has", 1e9)
      ->needs("--for-ranks");
  add_positive("--host-memory", "GIB", options.host_memory,
               "What each of those ranks has of its host's", 1e9)
      ->needs("--for-ranks");
  add("--trace", "FILE", options.trace,
      "Write a hash of what each launch gives, to compare two backends");
  CLI::Option* burn_in = add_positive(
      "--burn-in", "SECONDS", options.burn_in,
      "Ranks run the deck again and again, alone and in pairs, and name what is faulty", 1e7);
  for (const char* other :
       {"--fields-every", "--checkpoint-every", "--restart", "--vary", "--samples", "--trace"})
    burn_in->excludes(other);
  add_positive("--slow-limit", "PERCENT", options.slow_limit,
               "How much slower a burn-in's rank may be (default 10, and more in a short one)", 100)
      ->needs(burn_in);
  add_positive("--hang-limit", "SECONDS", options.hang_limit,
               "How long a burn-in's rank may go without a step (default 600)", 1e7)
      ->needs(burn_in);
  add("--pin", "true|false", options.pin,
      "Whether several ranks keep to their own cores (default true)");
  bool profile = false;
  const CLI::Option* profile_flag = parser.add_flag(
      "--profile", profile, "Time each kernel and print a table; true or false may follow");
  parser.add_flag("--quiet", options.quiet, "Print only warnings and errors");

  try {
    parser.parse(arguments_of(argc, argv));
  } catch (const CLI::CallForHelp&) {
    options.reply = parser.help();
  } catch (const CLI::CallForVersion& version) {
    options.reply = version.what() + std::string("\n");
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (see --help)", error.what()));
  }
  for (const BackendRow& row : backend_table) {
    if (backend == row.name) options.backend = row.backend;
  }
  if (profile_flag->count() > 0) options.profile = profile;
  if (options.burn_in && profile)
    throw InputError("--burn-in excludes --profile, which would slow the rounds");
  if (precision == "single") options.precision = Precision::in_single;
  if (staging != "auto") options.route = staging == "true" ? Route::staged : Route::direct;
  for (const std::string& text : overrides)
    options.overrides.push_back(parse_override("--set", text));
  for (const std::string& text : variations) {
    const Override given = parse_override("--vary", text);
    options.ensemble.variations.push_back({given.key, given.value, "--vary " + text});
  }
  for (const std::string& text : team_sizes) {
    const Override given = text.find('=') == std::string::npos
                               ? Override{"", text}
                               : parse_override("--team-size", text);
    options.team_sizes[given.key] =
        static_cast<int>(parse_whole("--team-size", given.value, 1, 1 << 30));
  }
  return options;
}

}  // namespace tercet
