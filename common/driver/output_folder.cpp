#include "common/driver/output_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

namespace tercet {
namespace {

namespace fs = std::filesystem;

// Holds the lineage of the folder's files, "running" or "finished", and then a line for each
// output that an option put elsewhere.
constexpr const char* marker_name = ".tercet.run";

bool is_report(const fs::path& path, const Options& options) {
  if (std::error_code absent; !is_regular_file(path, absent)) return false;
  if (options.reference && Output{path}.covers(*options.reference)) return false;
  std::string brace, key;
  std::ifstream(path) >> brace >> key;
  return brace == "{" && key == R"("schema":)";
}

}  // namespace

OutputFolder::OutputFolder(const RunContext& run, const Provenance& provenance,
                           const std::vector<Output>& outputs)
    : run_(run), lineage_(provenance.lineage), folder_(run.options.output_dir), earlier_(folder_) {
  const std::optional<fs::path>& restart = run.options.restart;
  std::error_code absent;
  std::string owner, state;
  std::ifstream marker(folder_ / marker_name);
  marker >> owner >> state;
  std::set<fs::path> foreign;  // of those, the ones that the folder's run did not write
  for (const auto& [flag, path] : run.options.own_paths) {
    if (!owner.empty()) foreign.insert(landing_place(path));
  }
  for (std::string line; std::getline(marker, line);) foreign.erase(line);
  const bool continues =
      restart && (owner.empty() ? equivalent(landing_place(*restart).parent_path(), folder_, absent)
                                : owner == lineage_ || owner == provenance.parent_lineage);
  const bool is_same_flow = lineage_ == provenance.parent_lineage;
  owns_checkpoint_ =
      restart && is_same_flow && equivalent(*restart, folder_ / checkpoint_name, absent);
  remove_drafts(folder_, checkpoint_name);

  std::set<fs::path> seen;
  for (const fs::path& input : provenance.inputs) seen.insert(landing_place(input));
  if (restart) seen.insert(landing_place(*restart));
  bool is_told = false;
  std::multimap<bool, Output> written_first;
  for (const Output& output : outputs) written_first.emplace(!output.is_written, output);
  for (const auto& [is_left, output] : written_first) {
    earlier_.follow_link(output.path);
    if (!output.pattern.empty() && output.is_written) remove_drafts(output.path, output.pattern);
    const bool stays = continues && (output.is_written || is_same_flow) &&
                       !foreign.contains(landing_place(output.path));
    // A restart has only a part of a run's history, and so replaces none.
    const bool is_replaced = output.is_written && !restart;
    // Frames are never changed in place.
    const bool may_link = !output.pattern.empty() && !fs::path(output.pattern).has_parent_path();
    for (const fs::path& file : output.files()) {
      if (!seen.insert(file).second) continue;
      if (stays && output.is_written && state != "running") earlier_.copy(file, may_link);
      if (stays) continue;
      const fs::path place = earlier_.move(file, is_replaced);
      if (is_replaced || std::exchange(is_told, true)) continue;
      run.console.note(warning(
          "earlier-output", fmt::format("{} is of an earlier run, and this one does not replace "
                                        "it: such files are now in {}",
                                        file.filename().string(), place.parent_path().string())));
    }
  }
}

OutputFolder::~OutputFolder() {
  if (!has_begun_) earlier_.restore();
}

void OutputFolder::mark(std::string_view state) const {
  std::string text = fmt::format("{} {}\n", lineage_, state);
  for (const auto& [flag, path] : run_.options.own_paths)
    text += landing_place(path).string() + "\n";
  write_file(folder_ / marker_name, text);
}

void OutputFolder::begin() {
  mark("running");
  has_begun_ = true;
}

void OutputFolder::keep_other_checkpoint() {
  if (std::exchange(owns_checkpoint_, true)) return;
  for (const fs::path& file : Output{folder_ / checkpoint_name}.files()) {
    run_.console.note(warning("earlier-output", "the checkpoint of an earlier run is now " +
                                                    earlier_.move(file, false).string()));
  }
}

void OutputFolder::finish(bool answer_stands) {
  mark("finished");
  if (answer_stands) earlier_.discard();
}

fs::path set_earlier_report_aside(const Options& options) {
  if (!options.report || options.check) return {};
  const fs::path report = landing_place(*options.report);
  fs::path aside = report.string() + ".previous";
  if (!is_report(report, options)) return is_report(aside, options) ? aside : fs::path();
  std::error_code ignored;  // a report that cannot be moved is about to fail as unwritable
  for (int number = 2; exists(aside, ignored); ++number)
    aside = fmt::format("{}.previous-{}", report.string(), number);
  fs::rename(report, aside, ignored);
  return aside;
}

}  // namespace tercet
