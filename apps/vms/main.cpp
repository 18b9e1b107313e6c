// tercet-vms: explicit variational multiscale flow on tetrahedra.
#include <fmt/core.h>

#include "apps/vms/deck.h"
#include "apps/vms/mesh_source.h"
#include "apps/vms/simulation.h"
#include "modules/vms_elements_module.h"
#include "modules/vms_nodes_module.h"

namespace tercet::vms {
namespace {

class VmsCase final : public Case {
 public:
  VmsCase(const DeckText& deck, const std::vector<Override>& overrides)
      : config_(parse_deck(deck.text, deck.name, overrides)),
        warnings_(config_.warnings),
        mesh_(open_mesh(config_, warnings_)),
        elements_(mesh_->element_count()) {}

  [[nodiscard]] Facts facts() const override {
    return {.description = fmt::format("{} tetrahedra", elements_),
            .work = elements_,
            .work_unit = "element",
            .size_origin = config_.mesh_origin,
            .result_names = result_names(config_.problem),
            .warnings = warnings_,
            .modules = {&vms_elements_module(), &vms_nodes_module()}};
  }

  [[nodiscard]] double memory_bytes(int /*rank*/, int ranks) const override {
    constexpr double bytes_per_element = 300;  // the measured peak, with the host's lists
    return bytes_per_element * static_cast<double>(elements_) / ranks;
  }

  [[nodiscard]] bool same_problem(const DeckText& other) const override {
    const Config config = parse_deck(other.text, other.name);
    return config.problem == config_.problem && same_mesh_file(config, config_);
  }

  void prepare(const RunContext& run) override {
    domain_ = make_domain(config_, *mesh_, run.world);
    mesh_.reset();
    scales_ = choose_scales(config_, *domain_, run.world, run.console);
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    return start_simulation(config_, *domain_, scales_, run, device);
  }

 private:
  Config config_;
  std::vector<std::string> warnings_;
  std::unique_ptr<TetMesh> mesh_;  // until each rank has its part
  Index elements_;
  std::unique_ptr<Domain> domain_;
  Scales scales_;
};

std::unique_ptr<Case> read_case(const std::optional<DeckText>& deck,
                                const std::vector<Override>& overrides) {
  return std::make_unique<VmsCase>(deck.value_or(DeckText{"built-in deck", ""}), overrides);
}

}  // namespace
}  // namespace tercet::vms

int main(int argc, char** argv) {
  using namespace tercet;
  const App app{
      .usage =
          {.name = "vms",
           .summary =
               "Incompressible flow on tetrahedra by an explicit variational multiscale method.",
           .deck = "A TOML deck (default: flow in a square duct)"},
      .deck_extension = ".toml",
      .read_case = vms::read_case};
  return run_app(app, argc, argv);
}
