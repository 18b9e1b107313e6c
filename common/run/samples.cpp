#include "common/run/samples.h"

#include <algorithm>

namespace tercet {

std::vector<Simulation*> Batch::running() const {
  std::vector<Simulation*> all;
  for (const Member& member : members) {
    if (member.failure.empty()) all.push_back(member.simulation.get());
  }
  return all;
}

Position Batch::position() const {
  return running().empty() ? Position{.fraction_done = 1} : running().front()->position();
}

bool Batch::finished() const { return std::ranges::all_of(running(), &Simulation::finished); }

bool Batch::is_next_step_silent() const {
  return std::ranges::all_of(running(), &Simulation::is_next_step_silent);
}

void Batch::write_output() { std::ranges::for_each(running(), &Simulation::write_output); }

void Batch::step_members(bool run_ahead) {
  for_each_member(run_ahead ? &Simulation::step_and_run_ahead : &Simulation::step);
}

void Batch::for_each_member(const std::function<void(Simulation&)>& take_step) {
  for (auto& [simulation, failure] : members) {
    if (!failure.empty()) continue;
    try {
      take_step(*simulation);
      ++steps_taken;
    } catch (const SharedError& error) {
      failure = error.what();
    }
  }
}

std::unique_ptr<Batch> SampleSet::start(std::size_t first, std::span<const RunContext* const> runs,
                                        Device& device) {
  auto batch = std::make_unique<Batch>();
  try {
    batch->members.push_back({cases[first]->start(*runs.front(), device)});
  } catch (const Breakdown& error) {
    batch->members.push_back({nullptr, error.what()});
  }
  return batch;
}

std::unique_ptr<Case> SampledCase::sample(const std::optional<DeckText>& /*deck*/,
                                          const std::vector<Override>& /*overrides*/) const {
  return nullptr;
}

std::unique_ptr<SampleSet> SampledCase::sample_set() const { return std::make_unique<SampleSet>(); }

}  // namespace tercet
