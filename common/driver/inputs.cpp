#include "common/driver/inputs.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/deck/expression.h"
#include "common/device/processor.h"
#include "common/reduce/checksum.h"

namespace tercet {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t longest_deck = 4 << 20;

// Two good libraries round about one value in a thousand differently, so this takes many.
std::string maths_fingerprint() {
  constexpr Index samples = 20'000;
  Checksum sum;
  for (int key = 0; const char* text : {"sin(1.7*x + 0.3)", "cos(x)", "x^0.37"}) {
    Expression formula({text, "the maths library's test"}, {});
    for (Index k = 0; k < samples; ++k)
      sum.add(key, k, formula.evaluate({static_cast<double>(k) / 997, 0, 0}, 0));
    ++key;
  }
  return sum.of_this_rank();
}

}  // namespace

std::optional<DeckText> read_deck(const App& app, const RunContext& run) {
  DeckText deck;
  run.world.together([&] {
    if (!run.world.is_root()) return;
    const fs::path path = run.options.deck.value_or(app.default_deck);
    std::error_code ignored;
    const bool absent = fs::symlink_status(path, ignored).type() == fs::file_type::not_found;
    if (absent && !run.options.deck) return;
    deck = {path.string(), read_file(path, longest_deck)};
    if (without_bom(deck.text).find_first_not_of(" \t\r\n") == std::string_view::npos)
      throw InputError(deck.name + ": the deck is empty");
  });
  deck = {run.world.broadcast(deck.name), run.world.broadcast(deck.text)};
  return deck.name.empty() ? std::nullopt : std::optional(deck);
}

std::optional<fs::path> find_reference(const App& app, const RunContext& run, const Case& problem,
                                       bool is_as_written, Report& report) {
  if (run.options.same_bits && !run.options.reference)
    throw InputError("--same-bits needs a --reference to compare with");
  if (run.options.reference || !is_as_written) return run.options.reference;
  std::error_code absent;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", absent).parent_path().parent_path(),
                 data = prefix / "share/tercet",
                 references = data / "reference_outputs" / app.usage.name;
  if (!app.deck_extension.empty() && !is_directory(references, absent)) {
    report.why_unchecked = "the program cannot find its references";
    run.console.note(
        warning("no-references", report.why_unchecked + " in " + data.string() +
                                     ": keep it in bin/ beside share/, or give --reference"));
  }
  for (const auto& entry : fs::directory_iterator(references, absent)) {
    const fs::path deck =
        data / "inputs" / app.usage.name / entry.path().stem().concat(app.deck_extension);
    if (exists(deck, absent) &&
        problem.same_problem({deck.string(), read_file(deck, longest_deck)}))
      return entry.path();
  }
  return std::nullopt;
}

std::optional<Reference> read_reference(const fs::path& path, const Options& options,
                                        const Case::Facts& facts, Report& report) {
  Reference reference(path, facts.result_names, options.same_bits,
                      report.mixed_precision ? "mixed" : precision_name(report.precision));
  if (reference.suits_precision()) return reference;
  const std::string lack = " has no tolerances for single precision";
  if (options.reference) throw InputError(path.string() + lack + ": add 'single' to it");
  report.why_unchecked = path.filename().string() + lack;
  return std::nullopt;
}

void fit_reference(const RunContext& run, const Device& device, std::optional<Reference>& reference,
                   Report& report) {
  if (!run.world.is_root()) return;
  utsname system{};
  uname(&system);
  report.traits = {{"maths", maths_fingerprint()},
                   {"teams", device.shape().many_lanes ? "gpu" : "cpu"},
                   {"compiler", fmt::format("{} for {}", build_facts.compiler, system.machine)}};
  if (!reference) return;
  report.published_checksum = reference->checksum();
  if (!computes_rightly()) return;  // then another maths trait is no excuse
  if (const std::optional<std::string> other = reference->fit_to(report.traits)) {
    const std::string text = fmt::format(
        "the published checksum needs another {} trait than this run's, so the results are held "
        "only to their tolerances",
        quote(*other));
    run.options.burn_in ? run.console.note(warning("other-bits", text)) : run.console.say(text);
    report.may_miss_checksum = true;
  }
}

}  // namespace tercet
