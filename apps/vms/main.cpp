// tercet-vms: explicit variational multiscale flow on tetrahedra.
#include <fmt/format.h>

#include "apps/vms/deck.h"
#include "apps/vms/flow_balance.h"
#include "apps/vms/mesh_source.h"
#include "apps/vms/physics.h"
#include "apps/vms/results.h"
#include "apps/vms/simulation.h"
#include "apps/vms/step_cost.h"
#include "common/base/text.h"
#include "modules/vms_batch_elements_module.h"
#include "modules/vms_batch_nodes_module.h"
#include "modules/vms_elements_module.h"
#include "modules/vms_nodes_module.h"
#include "modules/vms_openings_module.h"
#include "modules/vms_walls_module.h"

namespace tercet::vms {
namespace {

// Whether two samples can step together.
bool fit_together(const Config& a, const Config& b) {
  const auto kind = [](const Face& face) { return std::tuple(face.name, face.type); };
  return a.mesh_file == b.mesh_file && a.problem.box == b.problem.box &&
         std::ranges::equal(a.problem.faces, b.problem.faces, {}, kind, kind);
}

class VmsCase final : public Case {
 public:
  // A sample is given its mesh.
  explicit VmsCase(Config config, std::shared_ptr<SharedMesh> mesh = nullptr)
      : config_(std::move(config)),
        is_sample_(mesh != nullptr),
        mesh_(is_sample_ ? std::move(mesh)
                         : std::make_shared<SharedMesh>(SharedMesh{open_mesh(config_)})),
        elements_(mesh_->whole->element_count()) {}

  [[nodiscard]] Facts facts() const override {
    // Counted as docs/benchmarking.md says. The geometry is not each sample's work.
    constexpr double element_flops = 723, geometry_flops = 61, node_flops = 56;
    return {.description = fmt::format("{} tetrahedra", elements_),
            .work = elements_,
            .work_unit = "element",
            .size_origin = config_.mesh_origin,
            .result_names = result_names(config_.problem),
            .warnings = config_.warnings,
            .input_files = config_.input_files,
            .modules = {&vms_elements_module(), &vms_nodes_module(), &vms_openings_module(),
                        &vms_walls_module()},
            .wants_fields = config_.frame_interval > 0,
            .ends_when_settled = config_.problem.time.cycle_tolerance > 0,
            .ensemble = config_.problem.ensemble,
            // Samples that stop by themselves cannot step together.
            .batch_width = config_.problem.time.cycle_tolerance > 0 ? 1 : BATCH_WIDTH,
            .batch_modules = {&vms_batch_elements_module(), &vms_batch_nodes_module()},
            .flops = {{"element_step", element_flops},
                      {"batch_element_step", element_flops - geometry_flops},
                      {"node_step", node_flops},
                      {"batch_node_step", node_flops}}};
  }

  // The measured peaks, with the host's lists.
  [[nodiscard]] double memory_bytes(int /*rank*/, int ranks) const override {
    return 275 * static_cast<double>(mesh_->whole->largest_part(ranks));
  }
  [[nodiscard]] double batch_memory_factor() const override { return 5.5; }

  void require_size(int ranks) const override {
    const Index largest = mesh_->whole->largest_part(ranks);
    if (largest <= TetPart::most_elements) return;
    throw InputError(fmt::format(
        "{}: a rank can hold at most {} tetrahedra, and on {} one would have {}: use more ranks",
        config_.mesh_origin, TetPart::most_elements, count_of(ranks, "rank"), largest));
  }

  // In measured bytes for each element. A node has about six. A rank stores all of a Gmsh file, its
  // own part of an indexed one, and nothing of a box.
  [[nodiscard]] MemoryExtras memory_extras(int /*rank*/, int ranks) const override {
    const auto own = static_cast<double>(mesh_->whole->largest_part(ranks));
    double stored = config_.problem.box ? 0 : own;
    double text = 0;
    if (config_.is_mesh_read_whole) {
      stored = static_cast<double>(elements_);
      std::error_code unknown;
      const std::uintmax_t bytes = file_size(config_.mesh_file, unknown);
      if (!unknown) text = static_cast<double>(bytes);
    }
    return {.reading = 50 * stored + std::max(text, 60 * own),
            .whole_mesh = (config_.is_mesh_read_whole ? 30 : 40) * stored,
            .field_mesh = 36 * own,
            .fields = 10 * own,
            .field_buffer = 20 * own,
            .checkpoint_buffer = 240 * own,
            .largest_array = 96 * own};
  }

  [[nodiscard]] std::vector<Output> outputs(const Options& options) const override {
    return outputs_of(config_, options.output_dir);
  }

  [[nodiscard]] Physics physics() const override { return physics_of(config_.problem, scales_); }

  [[nodiscard]] bool same_problem(const DeckText& other) const override {
    const Config config = parse_deck(other.text, other.name);
    return config.problem == config_.problem && same_mesh_file(config, config_);
  }

  // A sample makes its domain again when its turn comes, since there may be thousands.
  void prepare(const RunContext& run) override {
    if (const auto advice = advice_on_reading(config_, elements_, run.world.size());
        advice && !mesh_->part) {
      run.console.warn(*advice);
    }
    domain_ = make_domain(config_, *mesh_, run.world);
    scales_ = choose_scales(config_, *domain_, run.world, run.console);
    check_flow_balance(config_, *domain_, *mesh_->whole, scales_, run);
    check_outlets(config_.problem, *domain_, run.world, run.console);
    check_wall_layers(config_.problem, *domain_, run);
    is_sample_ ? domain_.reset() : mesh_->shrink();
  }

  void preview(const RunContext& run, Device& device) const override {
    const Stepper stepper(domain_->part, domain_->boundary.terms(), 0, device, run.world,
                          Stepper::Use::geometry);
    announce_steps({config_, domain_, scales_},
                   choose_schedule(config_, scales_, stepper.eigenvalue_bound()), stepper, run);
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    return std::move(
        start_simulations({{config_, domain_, scales_}}, std::array{&run}, device).front());
  }

  [[nodiscard]] std::unique_ptr<Case> sample(
      const std::optional<DeckText>& deck, const std::vector<Override>& overrides) const override {
    const DeckText text = text_or_empty(deck);
    Config config = parse_deck(text.text, text.name, overrides);
    config.is_mesh_read_whole = config_.is_mesh_read_whole;
    Timing timing = config.problem.time;
    timing.ramp = config_.problem.time.ramp;
    if (timing != config_.problem.time)
      throw InputError("samples step together, so of [time] only the ramp may vary");
    if (timing.cycles && config.problem.pulse.period != config_.problem.pulse.period)
      throw InputError("samples step together, so with time.cycles they must have one period");
    return fit_together(config, config_) ? std::make_unique<VmsCase>(std::move(config), mesh_)
                                         : nullptr;
  }

  // All take the smallest step that any needs.
  void align(Samples samples, const RunContext& run, Device& device) const override {
    if (config_.problem.time.dt) return;
    const std::shared_ptr<const Domain> domain =
        make_domain(own(samples.front()).config_, *mesh_, run.world);
    const double bound = Stepper(domain->part, domain->boundary.terms(), 0, device, run.world,
                                 Stepper::Use::geometry)
                             .eigenvalue_bound();
    double dt = INFINITY;
    for (const auto& sample : samples)
      dt = std::min(dt, choose_schedule(own(sample).config_, own(sample).scales_, bound).dt);
    for (const auto& sample : samples) {
      own(sample).config_.problem.time.dt = dt;
      own(sample).config_.has_shared_dt = true;
    }
    run.console.say(fmt::format("all samples take time.dt = {}", dt));
  }

  [[nodiscard]] std::vector<std::unique_ptr<Simulation>> start_batch(
      Samples samples, std::span<const RunContext* const> runs, Device& device) const override {
    std::vector<Sample> batch;
    for (const auto& sample : samples) {
      const Config& config = own(sample).config_;
      batch.push_back(
          {config, make_domain(config, *mesh_, runs.front()->world), own(sample).scales_});
    }
    return start_simulations(std::move(batch), runs, device);
  }

 private:
  static VmsCase& own(const std::unique_ptr<Case>& sample) {
    return static_cast<VmsCase&>(*sample);
  }

  Config config_;
  bool is_sample_;
  std::shared_ptr<SharedMesh> mesh_;
  Index elements_;
  std::shared_ptr<const Domain> domain_;
  Scales scales_;
};

std::unique_ptr<Case> read_case(const std::optional<DeckText>& deck,
                                const std::vector<Override>& overrides) {
  const DeckText text = text_or_empty(deck);
  return std::make_unique<VmsCase>(parse_deck(text.text, text.name, overrides));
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
