// tercet-heat: dT/dt = lap T on the unit square with cold walls, from T = sin(pi x) sin(pi y).
// docs/tutorials/new-app.md explains it.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "common/base/arithmetic.h"
#include "common/deck/toml_deck.h"
#include "common/device/launch.h"
#include "common/device/warm_up.h"
#include "common/halo/halo_exchange.h"
#include "common/mesh/grid/decomposition.h"
#include "common/reduce/checksum.h"
#include "common/reduce/reducer.h"
#include "common/run/app.h"
#include "modules/heat_kernels.h"

namespace tercet::heat {
namespace {

constexpr int widest_pack = 16;
constexpr double diffusion_number = 0.2;  // dt/h^2, which is stable up to 1/4

struct Settings {
  int nodes = 127;  // along each side, without those on the walls
  Index steps = 500;

  [[nodiscard]] double spacing() const { return 1.0 / (nodes + 1); }
  [[nodiscard]] double sine(int node) const {
    return std::sin(std::numbers::pi * (node + 1) * spacing());
  }
};

// One rank's nodes, and their places in its arrays.
struct Part {
  Part(const Settings& settings, int rank, int ranks)
      : blocks(settings.nodes, settings.nodes, ranks, widest_pack), own(blocks.block(rank)) {
    // A ring of ghosts surrounds the block, and on each side there is room for a whole Pack.
    layout.pitch = round_up(width(own), widest_pack) + 2 * widest_pack;
    layout.origin = widest_pack - own.i0 + (1 - own.j0) * layout.pitch;
    for (const int other : blocks.neighbours(rank)) {
      const Box theirs = blocks.block(other);
      links.push_back({other, places_of(intersect(own, grow(theirs, 1))),
                       places_of(intersect(theirs, grow(own, 1)))});
    }
  }

  [[nodiscard]] Index array_size() const { return layout.pitch * (height(own) + 2); }

  // Calls visit(i, j, place) for each node of a box.
  template <class Visit>
  void for_each_node(Box box, const Visit& visit) const {
    for (int j = box.j0; j < box.j1; ++j) {
      for (int i = box.i0; i < box.i1; ++i) visit(i, j, place(layout, i, j));
    }
  }

  [[nodiscard]] std::vector<Index> places_of(Box box) const {
    std::vector<Index> places;
    for_each_node(box, [&](int /*i*/, int /*j*/, Index at) { places.push_back(at); });
    return places;
  }

  Decomposition blocks;
  Box own;
  Layout layout{};
  std::vector<HaloLink> links;
};

template <class T>  // double or float
class HeatSimulation final : public Simulation {
 public:
  HeatSimulation(Settings settings, const Communicator& world, Device& device)
      : settings_(settings),
        world_(world),
        device_(device),
        part_(settings, world.rank(), world.size()),
        range_(device, part_.own),
        halo_(device, world, part_.links, 1),
        now_(device, part_.array_size()),
        next_(device, part_.array_size()) {
    std::vector<T> values = now_.to_vector();
    part_.for_each_node(part_.own, [&](int i, int j, Index at) {
      values[static_cast<std::size_t>(at)] = static_cast<T>(settings.sine(i) * settings.sine(j));
    });
    now_.write(values);
    warm_up(device, [&] { find_next(); });
  }

  [[nodiscard]] Position position() const override {
    const auto done = static_cast<double>(step_),
               dt = diffusion_number * std::pow(settings_.spacing(), 2);
    return {step_, done * dt, done / static_cast<double>(settings_.steps), dt};
  }
  [[nodiscard]] bool finished() const override { return step_ == settings_.steps; }

  void step() override {
    halo_.start({&now_, 1});
    halo_.finish({&now_, 1});
    find_next();
    std::swap(now_, next_);
    ++step_;
  }

  void conclude(Report& report) override {
    Reducer reducer(device_, world_);
    Buffer<double> by_team(device_, range_.teams().count);
    launch<find_hottest, T>(device_, range_, part_.layout, now_, by_team);
    const double hottest = reducer.max(by_team);
    report.results = {{"hottest", hottest}};

    // The first state is an eigenvector of the scheme, so each step scales it by one factor.
    const double sine = std::sin(0.5 * std::numbers::pi * settings_.spacing());
    const double gain = 1 - 8 * diffusion_number * sine * sine;
    const double expected =
        std::pow(gain, step_) * std::pow(settings_.sine(settings_.nodes / 2), 2);
    // A step rounds a value by about one epsilon of the one before. These errors may add up,
    // but decay as the field does, until it underflows.
    using Limits = std::numeric_limits<T>;
    const double tolerance =
        static_cast<double>(step_ + 4) * Limits::epsilon() * expected / gain + Limits::min();
    report.checks = {{"hottest", hottest, expected, tolerance, "the scheme's closed form"}};

    Checksum checksum;
    const std::vector<T> values = now_.to_vector();
    part_.for_each_node(part_.own, [&](int i, int j, Index at) {
      checksum.add(0, Index{j} * settings_.nodes + i, values[static_cast<std::size_t>(at)]);
    });
    report.checksum = checksum.over_all_ranks(world_);
  }

 private:
  void find_next() {
    launch<diffuse, T>(device_, range_, part_.layout, settings_.nodes, diffusion_number, now_,
                       next_);
  }

  Settings settings_;
  const Communicator& world_;
  Device& device_;
  Part part_;
  Range range_;
  HaloExchangeOf<T> halo_;
  Buffer<T> now_, next_;
  Index step_ = 0;
};

class HeatCase final : public Case {
 public:
  HeatCase(const DeckText& text, const std::vector<Override>& overrides) : origin_(text.name) {
    TomlDeck deck(text.text, text.name, overrides,
                  std::to_array<std::string_view>({"nodes", "steps"}));
    if (const DeckValue* nodes = deck.take("nodes")) {
      settings_.nodes = static_cast<int>(nodes->whole(1, 1'000'000));
      origin_ = nodes->origin;
    }
    if (const DeckValue* steps = deck.take("steps")) settings_.steps = steps->whole(1, 1'000'000);
    deck.require_all_taken();
  }

  void use_single_precision() override { is_single_ = true; }

  [[nodiscard]] Facts facts() const override {
    return {.description = fmt::format("{0} x {0} nodes", settings_.nodes),
            .work = Index{settings_.nodes} * settings_.nodes,
            .work_unit = "node",
            .size_origin = origin_,
            .result_names = {"hottest"},
            .modules = {is_single_ ? &heat_kernels_single_module() : &heat_kernels_module()},
            .has_state = false};
  }

  // Two arrays, and the host's copy of one.
  [[nodiscard]] double memory_bytes(int rank, int ranks) const override {
    return (is_single_ ? 12 : 24) * static_cast<double>(Part(settings_, rank, ranks).array_size());
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    if (is_single_) return std::make_unique<HeatSimulation<float>>(settings_, run.world, device);
    return std::make_unique<HeatSimulation<double>>(settings_, run.world, device);
  }

 private:
  Settings settings_;
  std::string origin_;
  bool is_single_ = false;
};

std::unique_ptr<Case> read_case(const std::optional<DeckText>& deck,
                                const std::vector<Override>& overrides) {
  return std::make_unique<HeatCase>(text_or_empty(deck), overrides);
}

}  // namespace
}  // namespace tercet::heat

int main(int argc, char** argv) {
  const tercet::App app{.usage = {.name = "heat",
                                  .summary = "An example app: the heat equation on a square.",
                                  .deck = "A TOML deck with nodes and steps"},
                        .read_case = tercet::heat::read_case};
  return run_app(app, argc, argv);
}
