#include "common/run/app.h"

namespace tercet {

std::vector<std::unique_ptr<Simulation>> Case::start_batch(Samples samples,
                                                           std::span<const RunContext* const> runs,
                                                           Device& device) const {
  std::vector<std::unique_ptr<Simulation>> simulations;
  simulations.push_back(samples.front()->start(*runs.front(), device));
  return simulations;
}

}  // namespace tercet
