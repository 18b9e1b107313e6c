#include "apps/vms/vms_case.h"

#include <fmt/format.h>

#include "apps/vms/deck/deck.h"
#include "apps/vms/deck/mesh_source.h"
#include "apps/vms/output/results.h"
#include "apps/vms/output/simulation.h"
#include "apps/vms/setup/float_limits.h"
#include "apps/vms/setup/flow_balance.h"
#include "apps/vms/solver/step_cost.h"
#include "common/base/text.h"

namespace tercet::vms {
namespace {

// Whether two samples can step together.
bool fit_together(const Config& a, const Config& b) {
  const auto kind = [](const Face& face) { return std::tuple(face.name, face.type); };
  return a.mesh_file == b.mesh_file && a.problem.box == b.problem.box &&
         std::ranges::equal(a.problem.faces, b.problem.faces, {}, kind, kind);
}

// The peak memory: the stepper's arrays, and a measured allowance for the host's lists and set-up.
double bytes_per_element(const Config& config, int members) {
  constexpr double on_host = 100;
  return on_host + stepper_bytes_per_element(config.precision, members);
}

// As many as the widest Pack holds.
int batch_width(const Config& config) { return config.precision == Precision::in_single ? 16 : 8; }

class VmsCase final : public Case {
 public:
  // A sample is given its mesh.
  explicit VmsCase(Config config, std::shared_ptr<SharedMesh> mesh = nullptr)
      : config_(std::move(config)),
        is_sample_(mesh != nullptr),
        mesh_(is_sample_ ? std::move(mesh)
                         : std::make_shared<SharedMesh>(SharedMesh{open_mesh(config_)})),
        elements_(mesh_->whole->element_count()) {}

  void use_single_precision() override { config_.precision = Precision::in_single; }

  [[nodiscard]] Facts facts() const override {
    return {.description = fmt::format("{} tetrahedra", elements_),
            .work = elements_,
            .work_unit = "element",
            .size_origin = config_.mesh_origin,
            .result_names = result_names(config_.problem),
            .findings = config_.findings,
            .input_files = config_.input_files,
            .modules = modules_of(config_),
            .wants_fields = config_.frame_interval > 0,
            .ends_when_settled = config_.problem.time.ends_when_settled(),
            .ensemble = config_.problem.ensemble,
            // Samples that stop by themselves cannot step together.
            .batch_width = config_.problem.time.ends_when_settled() ? 1 : batch_width(config_),
            .batch_modules = {batch_module_of(config_)}};
  }

  [[nodiscard]] double memory_bytes(int /*rank*/, int ranks) const override {
    return bytes_per_element(config_, 1) * static_cast<double>(mesh_->whole->largest_part(ranks));
  }

  void require_size(int ranks) const override {
    const Index largest = mesh_->whole->largest_part(ranks);
    if (largest <= TetPart::most_elements) return;
    throw InputError(fmt::format(
        "{}: a rank can hold at most {} tetrahedra, and on {} one would have {}: use more ranks",
        config_.mesh_origin, TetPart::most_elements, count_of(ranks, "rank"), largest));
  }

  // The factors are measured bytes for each element, of which there are about six to a node. A rank
  // stores all of a Gmsh file, its own part of an indexed one, and nothing of a box.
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
            .checkpoint_buffer = 40 * own,
            .restart_buffer = 185 * own,
            .largest_array = (config_.precision == Precision::in_single ? 48 : 96) * own,
            .batch_sample = (bytes_per_element(config_, 2) - bytes_per_element(config_, 1)) * own};
  }

  [[nodiscard]] std::vector<Output> outputs(const Options& options) const override {
    return outputs_of(config_, options.output_dir);
  }

  [[nodiscard]] Physics physics() const override { return settings_of(config_); }

  [[nodiscard]] bool same_problem(const DeckText& other) const override {
    const Config config = parse_deck(other.text, other.name);
    return config.problem == config_.problem && same_mesh_file(config, config_);
  }

  // A sample makes its domain again when its turn comes, since there may be thousands.
  void prepare(const RunContext& run) override {
    if (const auto advice = advice_on_reading(config_, elements_, run.world.size());
        advice && !mesh_->part) {
      run.console.note(warning("whole-mesh", *advice));
    }
    domain_ = make_domain(config_, *mesh_, run.world);
    scales_ = choose_scales(config_, *domain_, run.world, run.console);
    check_floats(config_, *domain_, scales_, run.world, run.console);
    check_flow_balance(config_, *domain_, *mesh_->whole, scales_, run);
    check_outlets(config_.problem, *domain_, run.world);
    config_.coarse_walls = find_coarse_walls({config_, domain_, scales_}, run);
    is_sample_ ? domain_.reset() : mesh_->shrink();
  }

  void try_device(const RunContext& run, Device& /*device*/) const override {
    if (!domain_) return;  // only a single run's step is known by now
    const Masses masses(domain_->part, run.world);
    announce_steps({config_, domain_, scales_},
                   choose_timeline(config_, scales_, masses.eigenvalue_bound), masses, run);
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    return start_simulation({config_, domain_, scales_}, run, device);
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
    if (timing.cycles && config.problem.period != config_.problem.period)
      throw InputError("samples step together, so with time.cycles they must have one period");
    if (!fit_together(config, config_)) return nullptr;
    return std::make_unique<VmsCase>(std::move(config), mesh_);
  }

  [[nodiscard]] std::unique_ptr<SampleSet> sample_set() const override;

 private:
  friend class VmsSamples;

  Config config_;
  bool is_sample_;
  std::shared_ptr<SharedMesh> mesh_;
  Index elements_;
  std::shared_ptr<const Domain> domain_;
  Scales scales_;
};

// Samples on one mesh, with one time step.
class VmsSamples final : public SampleSet {
 public:
  // All take the smallest step that any needs, and leave out the same walls' shear.
  void align(const RunContext& run, Device& /*device*/) override {
    std::set<std::size_t> coarse;
    for (std::size_t k = 0; k < cases.size(); ++k) coarse.merge(sample(k).config_.coarse_walls);
    for (std::size_t k = 0; k < cases.size(); ++k) sample(k).config_.coarse_walls = coarse;
    if (sample(0).config_.problem.time.dt) return;
    const double bound = Masses(*sample(0).mesh_->part, run.world).eigenvalue_bound;
    double dt = INFINITY;
    for (std::size_t k = 0; k < cases.size(); ++k)
      dt = std::min(dt, choose_timeline(sample(k).config_, sample(k).scales_, bound).dt);
    for (std::size_t k = 0; k < cases.size(); ++k) {
      sample(k).config_.problem.time.dt = dt;
      sample(k).config_.has_shared_dt = true;
    }
    run.console.say(fmt::format("all samples take time.dt = {}", dt));
  }

  [[nodiscard]] std::unique_ptr<Batch> start(std::size_t first,
                                             std::span<const RunContext* const> runs,
                                             Device& device) override {
    std::vector<Sample> members;
    members.reserve(runs.size());
    for (const RunContext* run : runs) {
      const VmsCase& own = sample(first++);
      members.push_back(
          {own.config_, make_domain(own.config_, *own.mesh_, run->world), own.scales_});
    }
    return start_batch(std::move(members), runs, device);
  }

 private:
  VmsCase& sample(std::size_t number) { return dynamic_cast<VmsCase&>(*cases[number]); }
};

std::unique_ptr<SampleSet> VmsCase::sample_set() const { return std::make_unique<VmsSamples>(); }

}  // namespace

std::unique_ptr<Case> read_case(const std::optional<DeckText>& deck,
                                const std::vector<Override>& overrides) {
  const DeckText text = text_or_empty(deck);
  return std::make_unique<VmsCase>(parse_deck(text.text, text.name, overrides));
}

}  // namespace tercet::vms
