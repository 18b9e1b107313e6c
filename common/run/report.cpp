#include "common/run/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/base/text.h"

namespace tercet {
namespace {

using Json = nlohmann::ordered_json;

std::string sources_of(const std::vector<Check>& checks) {
  std::string text;
  for (std::size_t k = 0; k < checks.size(); ++k) {
    if (k > 0 && checks[k].source == checks[k - 1].source) continue;
    text += (k == 0 ? "against " : " and ") + checks[k].source;
  }
  return text.empty() ? "there is no reference for this problem" : text;
}

// GROUP.NAME.QUANTITY is nested. NAME is the user's, and may hold dots.
void add_nested(Json& object, const Quantity& quantity) {
  const auto& [name, value] = quantity;
  const std::size_t first = name.find('.');
  const std::size_t last = name.rfind('.');
  Json& group = object[name.substr(0, first)];
  (first == last ? group : group[name.substr(first + 1, last - first - 1)][name.substr(last + 1)]) =
      value;
}

std::string summary_of(const Report& report) {
  std::string text = fmt::format("{} to time {}", count_of(report.steps, "step"), report.time);
  std::vector<Quantity> quantities = report.results;
  quantities.insert(quantities.end(), report.rates.begin(), report.rates.end());
  std::size_t width = 18;
  for (const Quantity& quantity : quantities) width = std::max(width, quantity.name.size());
  for (const auto& [name, value] : quantities)
    text += fmt::format("\n  {:<{}} {}", name, width, value);
  return text;
}

}  // namespace

std::string to_json(const Report& report) {
  Json json = {{"schema", 1},
               {"app", report.app},
               {"version", TERCET_VERSION},
               {"deck", report.deck},
               {"backend", backend_name(report.device.backend)},
               {"device", report.device.name},
               {"ranks", report.ranks},
               {"threads", report.threads},
               {"first_step", report.first_step},
               {"steps", report.steps},
               {"time", report.time},
               {"work", report.work},
               {"step_seconds", report.step_seconds},
               {"setup_seconds", report.setup_seconds},
               {"checksum", report.checksum},
               {"verdict", verdict_name(verdict_of(report.checks))},
               {"results", Json::object()},
               {"checks", Json::array()}};
  for (const Quantity& result : report.results) add_nested(json["results"], result);
  for (const Quantity& rate : report.rates) add_nested(json["rates"], rate);
  for (const Check& check : report.checks) {
    json["checks"].push_back({{"name", check.name},
                              {"value", check.value},
                              {"expected", check.expected},
                              {"tolerance", check.tolerance},
                              {"source", check.source},
                              {"passed", check.passed()}});
  }
  for (const auto& [name, timer] : report.kernels) {
    json["kernels"][std::string(name)] = {
        {"calls", timer.calls}, {"seconds", timer.seconds}, {"bytes", timer.bytes}};
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_text(const Report& report) {
  std::string text = (report.summary.empty() ? summary_of(report) : report.summary) + "\n";
  const double updates =
      static_cast<double>(report.work) * static_cast<double>(report.steps - report.first_step);
  text += fmt::format("checksum: {}\n", report.checksum);
  text += fmt::format("speed:    {:.4g} ns per {}-step ({:.3g} s stepping, {:.3g} s set-up)\n",
                      1e9 * report.step_seconds / updates, report.work_unit, report.step_seconds,
                      report.setup_seconds);
  return text + fmt::format("verdict:  {} ({})", verdict_name(verdict_of(report.checks)),
                            sources_of(report.checks));
}

std::string kernel_table(const Report& report) {
  std::vector<std::pair<std::string_view, KernelTimer>> rows(report.kernels.begin(),
                                                             report.kernels.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.seconds; });
  std::string text =
      fmt::format("{:<20}{:>9}{:>11}{:>8}{:>9}\n", "kernel", "calls", "seconds", "%", "GB/s");
  double rest = report.step_seconds;
  for (const auto& [name, timer] : rows) {
    text +=
        fmt::format("{:<20}{:>9}{:>11.4f}{:>8.1f}{:>9.1f}\n", name, timer.calls, timer.seconds,
                    100 * timer.seconds / report.step_seconds, 1e-9 * timer.bytes / timer.seconds);
    rest -= timer.seconds;
  }
  return text + fmt::format("{:<29}{:>11.4f}{:>8.1f}", "messages, copies and host", rest,
                            100 * rest / report.step_seconds);
}

}  // namespace tercet
