#include "common/run/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/base/text.h"

namespace tercet {
namespace {

using Json = nlohmann::ordered_json;

std::string grounds_of(const Report& report) {
  if (const std::string codes = failing_codes(report.findings);
      !codes.empty() && std::ranges::all_of(report.checks, &Check::passed))
    return "by the findings " + codes;
  if (report.checks.empty()) return report.why_unchecked;
  if (verdict_of(report) == "unchecked" && report.burn_in) return "the burn-in was cut short";
  if (verdict_of(report) == "unchecked")
    return "there is no reference for " + count_of(report.unchecked_samples, "sample");
  std::vector<std::string> sources;
  for (const Check& check : report.checks) {
    const auto is_regression = [&](const Check& other) {
      return other.source == check.source && other.is_regression;
    };
    const std::string source =
        (std::ranges::any_of(report.checks, is_regression) ? "regression values in " : "") +
        check.source;
    if (std::ranges::count(sources, source) == 0) sources.push_back(source);
  }
  return fmt::format("against {}", fmt::join(sources, " and "));
}

// GROUP.NAME.QUANTITY is nested, and so is any name after "average.". NAME is the user's, and may
// hold dots.
void add_nested(Json& object, const Quantity& quantity) {
  const auto& [name, value] = quantity;
  const std::size_t first = name.find('.');
  if (name.starts_with("average."))
    return add_nested(object["average"], {name.substr(first + 1), value});
  const std::size_t last = name.rfind('.');
  Json& group = object[name.substr(0, first)];
  (first == last ? group : group[name.substr(first + 1, last - first - 1)][name.substr(last + 1)]) =
      value;
}

Json json_of(const SampleReport& sample) {
  Json json = {{"values", Json::object()},
               {"dt", sample.dt},
               {"precision", precision_name(sample.precision)}};
  for (const Override& setting : sample.values) {
    const std::optional<double> number = parse_number(setting.value);
    json["values"][setting.key] = number ? Json(*number) : Json(setting.value);
  }
  if (sample.failure.empty()) {
    json.update({{"steps", sample.steps}, {"time", sample.time}, {"checksum", sample.checksum}});
  } else {
    json.update({{"failure", sample.failure}, {"checksum", nullptr}});
  }
  json["results"] = Json::object();
  for (const Quantity& result : sample.results) {
    if (!std::isnan(result.value)) add_nested(json["results"], result);
  }
  return json;
}

Json json_of(const Check& check) {
  Json json = {{"name", check.name},         {"value", check.value},
               {"expected", check.expected}, {"tolerance", check.tolerance},
               {"source", check.source},     {"passed", check.passed()}};
  if (!check.expected_bits.empty())
    json.update({{"value", check.bits}, {"expected", check.expected_bits}});
  if (check.sample) json["sample"] = *check.sample;
  if (check.is_regression) json["regression"] = true;
  return json;
}

Json json_of(const Finding& finding) {
  Json json = {{"code", finding.code},
               {"severity", finding.severity == Severity::wrong ? "wrong" : "warning"},
               {"text", finding.text},
               {"allowed", finding.is_allowed}};
  if (finding.sample) json["sample"] = *finding.sample;
  return json;
}

Json place_of(const Report& report, int rank) {
  const RankRecord& record = report.per_rank[static_cast<std::size_t>(rank)];
  return {{"rank", rank}, {"host", record.host}, {"device", record.device}};
}

Json json_of(const Report& report, const BurnIn::Link& link) {
  return {{"ends", {place_of(report, link.rank), place_of(report, link.other)}},
          {"wrong_messages", link.wrong_messages},
          {"wrong_rounds", link.wrong_rounds},
          {"short_trip_seconds", link.trips[0]},
          {"long_trip_seconds", link.trips[1]}};
}

Json json_of(const Report& report, const BurnIn& findings) {
  Json json = {{"seconds", findings.seconds},
               {"cut_short", findings.is_cut_short},
               {"rounds", findings.rounds()},
               {"slow_limit", 100 * findings.limits.slow},
               {"slow_ranks", findings.slow_ranks},
               {"sinking_ranks", findings.sinking_ranks},
               {"links", findings.link_count},
               {"shared_rounds", findings.shared_rounds},
               {"drain", findings.hosts_to_drain(report.per_rank)}};
  for (const char* list : {"mismatches", "causes", "corrupting_links", "slow_links"})
    json[list] = Json::array();
  for (const BurnIn::Mismatch& odd : findings.mismatches)
    json["mismatches"]
        .emplace_back(place_of(report, odd.rank))
        .update({{"round", odd.round}, {"checksum", odd.outcome}});
  for (const BurnIn::Link& link : findings.corrupting_links)
    json["corrupting_links"].push_back(json_of(report, link));
  for (const BurnIn::Link& link : findings.slow_links)
    json["slow_links"].push_back(json_of(report, link));
  for (int number = 0; const RankRounds& rank : findings.ranks) {
    if (const Cause& cause = rank.cause; !cause.kernel.empty()) {
      json["causes"]
          .emplace_back(place_of(report, number))
          .update({{"kernel", cause.kernel}, {"threads", cause.threads}, {"cores", cause.cores}});
    }
    json["ranks"]
        .emplace_back(place_of(report, number++))
        .update({{"rounds", rank.rounds},
                 {"speed", rank.speed.mean},
                 {"noise", rank.speed.noise},
                 {"least_speed", rank.speed.least},
                 {"times", rank.speed.times},
                 {"speeds", rank.speed.speeds}});
  }
  return json;
}

Json or_null(std::optional<double> number) { return number ? Json(*number) : Json(); }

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

std::string failing_codes(std::span<const Finding> findings) {
  std::set<std::string> codes;
  for (const Finding& finding : findings) {
    if (finding.fails()) codes.insert(finding.code);
  }
  return fmt::format("{}", fmt::join(codes, ","));
}

std::string_view verdict_of(const Report& report) {
  if (std::ranges::any_of(report.findings, &Finding::fails)) return "failed";
  if (!std::ranges::all_of(report.checks, &Check::passed)) return "failed";
  if (report.burn_in && report.burn_in->is_cut_short) return "unchecked";
  return report.checks.empty() || report.unchecked_samples > 0 ? "unchecked" : "passed";
}

std::string to_json(const Report& report) {
  Json json = {
      {"schema", report_schema},
      {"app", report.app},
      {"version", TERCET_VERSION},
      {"deck", report.deck},
      {"backend", backend_name(report.device.backend)},
      {"precision", precision_name(report.precision)},
      {"device", report.device.name},
      {"driver", report.device.driver},
      {"ranks", report.ranks},
      {"threads", report.threads},
      {"first_step", report.first_step},
      {"steps", report.steps},
      {"steps_taken", report.steps_taken},
      {"time", report.time},
      {"work", report.work},
      {"step_seconds", report.step_seconds},
      {"setup_seconds", report.setup_seconds},
      {"energy",
       {{"cpu_joules", or_null(report.cpu_joules)}, {"gpu_joules", or_null(report.gpu_joules)}}},
      {"checksum", report.checksum},
      {"traits", report.traits},
      {"verdict", verdict_of(report)},
      {"results", Json::object()},
      {"checks", Json::array()},
      {"findings", Json::array()},
      {"communication",
       {{"halo_bytes", report.traffic.bytes},
        {"halo_messages", report.traffic.messages},
        {"halo_wait_seconds", report.traffic.wait_seconds},
        {"reductions", report.traffic.reductions},
        {"staging_buffer", report.route == Route::staged}}},
      {"build",
       {{"compiler", build_facts.compiler},
        {"flags", build_facts.flags},
        {"commit", build_facts.commit},
        {"mpi", mpi_library()}}}};
  for (int number = 0; const RankRecord& rank : report.per_rank) {
    json["per_rank"]
        .emplace_back(place_of(report, number++))
        .update({{"backend", rank.backend},
                 {"uuid", rank.uuid},
                 {"cores", list_of_numbers(rank.cores)},
                 {"compute_seconds", rank.compute_seconds},
                 {"wait_seconds", rank.wait_seconds}});
  }
  if (report.mixed_precision) json["mixed_precision"] = true;
  if (report.burn_in) json["burn_in"] = json_of(report, *report.burn_in);
  for (const SampleReport& sample : report.samples) json["samples"].push_back(json_of(sample));
  for (const auto& [kind, quantities] : report.statistics) {
    for (const Quantity& quantity : quantities)
      add_nested(json["statistics"][std::string(kind)], quantity);
  }
  for (const Quantity& result : report.results) add_nested(json["results"], result);
  for (const Quantity& rate : report.rates) add_nested(json["rates"], rate);
  for (const Check& check : report.checks) json["checks"].push_back(json_of(check));
  for (const Finding& finding : report.findings) json["findings"].push_back(json_of(finding));
  for (const auto& [name, timer] : report.kernels) {
    json["kernels"][std::string(name)] = {{"calls", timer.calls},
                                          {"seconds", timer.seconds},
                                          {"points", timer.points},
                                          {"bytes", timer.bytes},
                                          {"flops", timer.flops}};
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_text(const Report& report) {
  std::string text = (report.summary.empty() ? summary_of(report) : report.summary) + "\n";
  const double updates = static_cast<double>(report.work) * static_cast<double>(report.steps_taken);
  text += fmt::format("checksum: {}\n", report.checksum);
  if (updates > 0)
    text += fmt::format("speed:    {:.4g} ns per {}-step ({:.3g} s stepping, {:.3g} s set-up)\n",
                        1e9 * report.step_seconds / updates, report.work_unit, report.step_seconds,
                        report.setup_seconds);
  return text + fmt::format("verdict:  {} ({})", verdict_of(report), grounds_of(report));
}

std::string kernel_table(const Report& report) {
  std::vector<std::pair<std::string_view, KernelTimer>> rows(report.kernels.begin(),
                                                             report.kernels.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.seconds; });
  std::string text = fmt::format("{:<20}{:>9}{:>11}{:>8}{:>9}{:>9}\n", "kernel", "calls", "seconds",
                                 "%", "GB/s", "GFLOP/s");
  double rest = report.step_seconds;
  for (const auto& [name, timer] : rows) {
    text += fmt::format("{:<20}{:>9}{:>11.4f}{:>8.1f}{:>9.1f}{:>9.1f}\n", name, timer.calls,
                        timer.seconds, 100 * timer.seconds / report.step_seconds,
                        1e-9 * timer.bytes / timer.seconds, 1e-9 * timer.flops / timer.seconds);
    rest -= timer.seconds;
  }
  const auto row = [&](const char* name, double seconds) {
    return fmt::format("{:<29}{:>11.4f}{:>8.1f}", name, seconds,
                       100 * seconds / report.step_seconds);
  };
  return text + row("messages, copies and host", rest) + "\n" +
         row("  waiting for halos, at most", report.traffic.wait_seconds);
}

}  // namespace tercet
