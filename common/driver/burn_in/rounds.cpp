#include "common/driver/burn_in/rounds.h"

#include "common/base/stop_signals.h"

namespace tercet {

Rounds::Rounds(const Bench& bench, const Communicator& world, bool tells)
    : bench_(bench),
      own_({bench.job.options, world, tells ? bench.job.console : silence_, bench.job.threads,
            nullptr, bench.job.has_reference},
           world, bench.folder, std::nullopt) {
  world.together([&] { problem_ = bench.make_case(); });
  problem_->prepare(own_.run);
}

std::optional<Report> Rounds::run(Crew crew, bool may_stop, Index most_steps) const {
  Device& device = *bench_.device;
  device.assign(crew);
  bench_.roll->beat();
  const std::unique_ptr<Simulation> simulation = problem_->start(own_.run, device);
  const auto pause = [&] {
    bench_.roll->beat();
    simulation->write_output();
    return simulation->position().step != most_steps &&
           (!may_stop || stop_signal(own_.run.world).empty());
  };
  const Pauses pauses{[&](Index step) { return step == most_steps; }, pause,
                      [&](Position /*now*/) { bench_.roll->beat(); }};
  Meter meter(own_.run, device);
  if (!pause() || !advance(*simulation, meter, pauses)) return std::nullopt;
  const Case::Facts facts = problem_->facts();
  Report round{.precision = own_.run.options.precision,
               .steps = simulation->position().step,
               .steps_taken = simulation->position().step,
               .time = simulation->position().time,
               .work = facts.work,
               .work_unit = facts.work_unit};
  meter.add_to(round);
  simulation->conclude(round);
  return round;
}

}  // namespace tercet
