// A run of many samples of one deck.
#pragma once

#include "common/driver/job.h"

namespace tercet {

// Checks each sample's deck, and adds the samples and their files to the provenance. The arguments
// must outlive the job. Collective.
std::unique_ptr<Job> make_ensemble(const RunContext& run, const std::optional<DeckText>& deck,
                                   const Case& base,
                                   const std::vector<std::vector<Override>>& settings,
                                   Provenance& provenance);

}  // namespace tercet
