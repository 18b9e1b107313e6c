#include "common/driver/burn_in/messages.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/base/text.h"

namespace tercet {
namespace {

// The report has the rest.
template <class T>
std::span<const T> first_of(const std::vector<T>& all) {
  constexpr std::size_t most_named = 20;
  return std::span(all).first(std::min(all.size(), most_named));
}

std::string text_of(const Cause& cause, const Cores& all) {
  if (cause.kernel.empty())
    return fmt::format("a replay on core{} {} found no one thread or kernel at fault",
                       all.size() > 1 ? "s" : "", list_of_numbers(all));
  std::string text = "the first kernel that differs is " + cause.kernel;
  if (cause.threads.empty()) return text;
  const char* plural = cause.threads.size() > 1 ? "s" : "";
  return fmt::format("{}, on core{} {} (thread{} {})", text, plural, list_of_numbers(cause.cores),
                     plural, list_of_numbers(cause.threads));
}

void tell_mismatches(const Report& report, const BurnIn& findings, Console& console) {
  const std::string right = findings.right.empty() ? "no answer has a majority"
                            : findings.right != report.published_checksum
                                ? "the usual answer is " + findings.right
                                : "the published answer is " + findings.right;
  std::vector<BurnIn::Mismatch> firsts;
  std::ranges::unique_copy(findings.mismatches, std::back_inserter(firsts), {},
                           &BurnIn::Mismatch::rank);
  for (const BurnIn::Mismatch& odd : first_of(firsts)) {
    const auto rank = static_cast<std::size_t>(odd.rank);
    console.fail(fmt::format("mismatch: {} in round {} got {}, where {}; {}",
                             name_of_rank(report.per_rank, odd.rank), odd.round, odd.outcome, right,
                             text_of(findings.ranks[rank].cause, report.per_rank[rank].cores)));
  }
}

void tell_links(const Report& report, const BurnIn& findings, Console& console) {
  const auto name_of = [&](const BurnIn::Link& link) {
    const auto host = [&](int rank) {
      return report.per_rank[static_cast<std::size_t>(rank)].host;
    };
    return fmt::format("the link between ranks {} and {} ({} and {})", link.rank, link.other,
                       host(link.rank), host(link.other));
  };
  for (const BurnIn::Link& link : first_of(findings.corrupting_links)) {
    console.fail(fmt::format("bad link: {} corrupted {}, though each is right alone", name_of(link),
                             link.wrong_messages > 0
                                 ? count_of(link.wrong_messages, "message")
                                 : count_of(link.wrong_rounds, "shared round")));
  }
  for (const BurnIn::Link& link : first_of(findings.slow_links)) {
    console.note(wrong(
        "slow-link",
        fmt::format("{} is slow: 512 bytes take {:.3g} ms there and back, and 4 MiB take {:.3g} ms",
                    name_of(link), 1e3 * link.trips[0], 1e3 * link.trips[1])));
  }
}

void tell_speeds(const Report& report, const BurnIn& findings, Console& console) {
  const auto speed_of = [&](int rank) -> const SpeedOverTime& {
    return findings.ranks[static_cast<std::size_t>(rank)].speed;
  };
  for (const int rank : first_of(findings.slow_ranks)) {
    console.note(wrong(
        "slow-rank",
        fmt::format("{} is {:.0f}% slower than the median", name_of_rank(report.per_rank, rank),
                    100 * (1 - speed_of(rank).mean / findings.usual_speed))));
  }
  for (const int rank : first_of(findings.sinking_ranks)) {
    const SpeedOverTime& speed = speed_of(rank);
    console.note(
        wrong("slow-rank", fmt::format("{} was {:.0f}% slower for a part of the burn-in: its mean "
                                       "is {:.4g} million {}-steps/s, and its worst round {:.4g}",
                                       name_of_rank(report.per_rank, rank), 100 * speed.loss(),
                                       1e-6 * speed.mean, report.work_unit, 1e-6 * speed.least)));
  }
}

}  // namespace

void tell_findings(const Report& report, const BurnIn& findings, Console& console) {
  console.say(fmt::format(
      "burn-in:  at least {} on each rank, at a median of {:.4g} million {}-steps/s",
      count_of(findings.rounds(), "round"), 1e-6 * findings.usual_speed, report.work_unit));
  if (findings.link_count > 0) {
    console.say(fmt::format("links:    {} tried, with {}", count_of(findings.link_count, "pair"),
                            count_of(findings.shared_rounds, "shared round")));
  }
  tell_mismatches(report, findings, console);
  tell_links(report, findings, console);
  tell_speeds(report, findings, console);
  if (const std::set<std::string> hosts = findings.hosts_to_drain(report.per_rank); !hosts.empty())
    console.fail(fmt::format("drain: {}", fmt::join(hosts, ",")));
}

}  // namespace tercet
