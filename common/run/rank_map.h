// Who ran where, and how long each rank worked.
#pragma once

#include <string>
#include <vector>

#include "common/device/cores.h"
#include "common/device/device.h"
#include "common/run/findings.h"

namespace tercet {

struct RankRecord {
  std::string host, backend, device;
  std::string uuid;  // a GPU's identity
  Cores cores;
  bool is_uuid_a_guess = false;
  double compute_seconds = 0;  // stepping, less wait_seconds
  double wait_seconds = 0;     // for halos and reductions
};

// By rank, on the root; elsewhere empty. Collective.
std::vector<RankRecord> gather_ranks(const Communicator& world, const DeviceInfo& device,
                                     const Cores& cores);

// Gives the root's records each rank's times. Collective.
void gather_seconds(const Communicator& world, double computing, double waiting,
                    std::span<RankRecord> ranks);

// A line for each rank of a small job, and otherwise for the first hosts.
std::string rank_map(std::span<const RankRecord> ranks);

// Of ranks that share a core or a GPU, and of mixed backends.
std::vector<Finding> placement_warnings(std::span<const RankRecord> ranks);

// "rank 3 (node07, NVIDIA H100)"
std::string name_of_rank(std::span<const RankRecord> ranks, int rank);

// A line about the rank that held the others up, or nothing if none did.
std::string straggler_of(std::span<const RankRecord> ranks);

}  // namespace tercet
