#include "common/run/rank_map.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "common/base/text.h"
#include "common/device/host.h"
#include "common/run/statistics.h"

namespace tercet {
namespace {

using Sharers =
    std::map<std::pair<std::string, std::string>, std::vector<int>>;  // by host and part

void warn_of_sharing(const Sharers& sharers, const char* code, bool is_guess, const char* cure,
                     std::vector<Finding>& warnings) {
  const auto is_shared = [](const auto& entry) { return entry.second.size() > 1; };
  const auto first = std::ranges::find_if(sharers, is_shared);
  if (first == sharers.end()) return;
  const auto others = std::ranges::count_if(sharers, is_shared) - 1;
  warnings.push_back(warning(
      code,
      fmt::format("ranks {} {} {} of {}{}{} speeds will be low: {}", list_of_numbers(first->second),
                  is_guess ? "may share" : "share", first->first.second, first->first.first,
                  others > 0 ? fmt::format(" (and {} more)", others) : "",
                  is_guess ? ", whose driver cannot tell. If so," : ", so", cure)));
}

}  // namespace

std::vector<RankRecord> gather_ranks(const Communicator& world, const DeviceInfo& device,
                                     const Cores& cores) {
  const std::string mine =
      fmt::format("{}\n{}\n{}\n{}\n{:d} {}", host_name(), backend_name(device.backend), device.name,
                  device.identity.text, device.identity.is_guess, fmt::join(cores, " "));
  std::vector<RankRecord> ranks;
  for (const std::string& text : world.gather_texts(mine)) {
    RankRecord& rank = ranks.emplace_back();
    std::istringstream lines(text);
    for (std::string* part : {&rank.host, &rank.backend, &rank.device, &rank.uuid})
      std::getline(lines, *part);
    lines >> rank.is_uuid_a_guess;
    for (int core = 0; lines >> core;) rank.cores.push_back(core);
  }
  return ranks;
}

void gather_seconds(const Communicator& world, double computing, double waiting,
                    std::span<RankRecord> ranks) {
  const std::vector<double> all =
      world.gather(std::vector{computing, waiting}, Communicator::To::root);
  for (auto next = all.begin(); RankRecord & rank : ranks) {
    rank.compute_seconds = *next++;
    rank.wait_seconds = *next++;
  }
}

std::string rank_map(std::span<const RankRecord> ranks) {
  constexpr std::size_t most_lines = 8;
  std::vector<std::string> lines;
  if (ranks.size() <= most_lines) {
    for (const RankRecord& rank : ranks) {
      lines.push_back(fmt::format("  rank {}: {}, cores {}, {}{}{}", lines.size(), rank.host,
                                  list_of_numbers(rank.cores), rank.device,
                                  rank.uuid.empty() ? "" : " ", rank.uuid));
    }
    return fmt::format("{}", fmt::join(lines, "\n"));
  }
  std::map<std::string, std::vector<int>> hosts;
  for (int number = 0; const RankRecord& rank : ranks) hosts[rank.host].push_back(number++);
  for (const auto& [host, numbers] : hosts) {
    if (lines.size() == most_lines) {
      lines.push_back(fmt::format("  and {}; the report has them all",
                                  count_of(std::ssize(hosts) - std::ssize(lines), "more host")));
      break;
    }
    lines.push_back(fmt::format("  ranks {}: {}, {}", list_of_numbers(numbers), host,
                                ranks[static_cast<std::size_t>(numbers.front())].device));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::vector<Finding> placement_warnings(std::span<const RankRecord> ranks) {
  Sharers cores, gpus, guessed_gpus;
  std::map<std::string, std::vector<int>> backends;
  for (int number = 0; const RankRecord& rank : ranks) {
    for (const int core : rank.cores)
      cores[{rank.host, fmt::format("core {}", core)}].push_back(number);
    if (!rank.uuid.empty())
      (rank.is_uuid_a_guess ? guessed_gpus : gpus)[{rank.host, "the GPU " + rank.uuid}].push_back(
          number);
    backends[rank.backend].push_back(number++);
  }
  // Ranks that may move among enough cores need not meet on one.
  std::erase_if(cores, [&](const auto& entry) {
    return std::ranges::all_of(entry.second, [&](int rank) {
      return ranks[static_cast<std::size_t>(rank)].cores.size() >= entry.second.size();
    });
  });
  std::vector<Finding> warnings;
  warn_of_sharing(cores, "shared-core", false,
                  "start fewer ranks on a node, or give each its own cores", warnings);
  warn_of_sharing(gpus, "shared-gpu", false, "start one rank for each GPU", warnings);
  warn_of_sharing(guessed_gpus, "shared-gpu", true, "start one rank for each GPU", warnings);
  if (backends.size() <= 1) return warnings;
  std::string parts;
  for (const auto& [backend, numbers] : backends)
    parts +=
        fmt::format("{}{} on {}", parts.empty() ? "" : "; ", backend, list_of_numbers(numbers));
  warnings.push_back(
      warning("mixed-backends", "the ranks do not all use one backend (" + parts +
                                    "): a node may have lost its GPU, which --backend would tell"));
  return warnings;
}

std::string name_of_rank(std::span<const RankRecord> ranks, int rank) {
  const RankRecord& record = ranks[static_cast<std::size_t>(rank)];
  return fmt::format("rank {} ({}, {}{}{})", rank, record.host, record.device,
                     record.uuid.empty() ? "" : " ", record.uuid);
}

std::string straggler_of(std::span<const RankRecord> ranks) {
  constexpr double noticeable_share = 0.1, noticeable_seconds = 0.05;
  if (ranks.size() < 2) return "";
  const auto slowest = std::ranges::max_element(ranks, {}, &RankRecord::compute_seconds);
  std::vector<double> others;
  for (const RankRecord& rank : ranks) {
    if (&rank != &*slowest) others.push_back(rank.compute_seconds);
  }
  const double usual = median_of(others);
  if (slowest->compute_seconds - usual <= std::max(noticeable_share * usual, noticeable_seconds))
    return "";
  return fmt::format("straggler: {} computed for {:.3g} s, and the others' median is {:.3g} s",
                     name_of_rank(ranks, static_cast<int>(slowest - ranks.begin())),
                     slowest->compute_seconds, usual);
}

}  // namespace tercet
