#include "apps/bdf/benchmarks/bp5.h"

#include "apps/bdf/benchmarks/walled_mesh.h"
#include "apps/bdf/cases/mesh_case.h"
#include "apps/bdf/sem/algebra.h"
#include "apps/bdf/solvers/mixed_cg.h"
#include "common/base/stopwatch.h"
#include "common/device/warm_up.h"

namespace tercet::bdf {
namespace {

struct Bp5Counts {
  int iterations = 50;
  Index solves = 5;

  bool operator==(const Bp5Counts&) const = default;
};

Bp5Counts read_counts(TomlDeck& deck) {
  Bp5Counts counts;
  if (const DeckValue* value = deck.take("bp5.iterations"))
    counts.iterations = static_cast<int>(value->whole(1, 1'000'000));
  if (const DeckValue* value = deck.take("bp5.solves")) counts.solves = value->whole(1, 1'000'000);
  return counts;
}

// A step is one solve from zero.
class Bp5Simulation final : public Simulation {
 public:
  Bp5Simulation(Discretisation& shared, Bp5Counts counts)
      : counts_(counts),
        shared_(shared),
        walls_{FaceMask(shared.mesh.topology, every_face(shared.mesh.source))},
        operators_(shared.operators),
        space_(operators_.space()),
        constraints_(space_, operators_.geometry(), walls_, Constraints::Norm::per_mass),
        system_(operators_, constraints_, {.h1 = 1}),
        jacobi_(system_),
        iteration_(system_, jacobi_),
        load_(space_.zeros()),
        solution_(space_.zeros()),
        residual_(space_.zeros()) {
    copy_scaled(space_, 1, operators_.geometry().mass, load_);
    space_.sum_copies(load_);
    warm_up(space_.device(), [&] { solve(1); });
  }

  [[nodiscard]] Position position() const override {
    return {done_, 0, static_cast<double>(done_) / static_cast<double>(counts_.solves)};
  }

  [[nodiscard]] bool finished() const override { return done_ == counts_.solves; }

  void step() override {
    solve(counts_.iterations);
    ++done_;
  }

  void conclude(Report& report) override {
    const double energy = energy_of(solution_);
    combine(space_, -1, 1, load_, iteration_.image);
    report.results = {{"energy", energy}, {"residual", last_.residual}};
    report.checks = {{"residual", last_.residual, norm_of(iteration_.image), 1e-9 * norm_of(load_),
                      "the true residual"},
                     linear_field_check()};
    const auto nodes = static_cast<double>(space_.node_count());
    report.rates = {{"dof_iterations_per_second",
                     nodes * last_.iterations * static_cast<double>(done_) / report.step_seconds}};

    Checksum checksum;
    add_to_checksum(space_, solution_, 0, 0, checksum);
    report.checksum = checksum.over_all_ranks(space_.world());
    time_mixed_precision(energy, report);
  }

 private:
  // The same iterations as a flow takes them: in floats, with the residual in double. Rounding
  // delays an unfinished solve a little, so the energies agree only roughly.
  void time_mixed_precision(double energy, Report& report) {
    MixedCg mixed(system_, iteration_, shared_.singles(), shared_.bound(), walls_);
    const double tolerance = 1e-12 * norm_of(load_);
    const auto solve = [&](int iterations) {
      start_from_zero();
      const int taken = mixed.solve(tolerance, iterations, solution_, residual_).iterations;
      space_.device().synchronize();
      return taken;
    };
    solve(2);  // builds the kernels
    const Stopwatch clock;
    double iterations = 0;
    for (Index k = 0; k < std::min<Index>(done_, 5); ++k) iterations += solve(counts_.iterations);
    report.rates.push_back(
        {"mixed_dof_iterations_per_second", static_cast<double>(space_.node_count()) * iterations /
                                                space_.world().max(clock.seconds())});
    report.checks.push_back(
        {"mixed_energy", energy_of(solution_), energy, 0.02 * energy, "the solve in double"});
  }

  void start_from_zero() {
    clear_field(space_, solution_);
    copy_scaled(space_, 1, load_, residual_);
  }

  void solve(int iterations) {
    start_from_zero();
    last_ = iteration_.solve(0, iterations, solution_, residual_);
  }

  // field . A field. It overwrites the CG solver's `image` with A field.
  double energy_of(const Field& field) {
    return space_.reducer().sums(system_.apply(field, iteration_.image, {})).front();
  }

  double norm_of(const Field& residual) {
    const Geometry& geometry = operators_.geometry();
    return std::sqrt(moments_of(space_, constraints_.weights, residual).squares / geometry.volume);
  }

  // Every mesh holds x + 2y + 3z exactly, and its squared gradient is 14.
  Check linear_field_check() {
    std::vector<double> values;
    const Nodes& nodes = space_.nodes();
    nodes.for_each_point([&](ElementPoint at) {
      values.push_back(dot(nodes.position(at) - nodes.position({at.element, 0}), {1, 2, 3}));
    });
    space_.upload(values, residual_);
    const double energy = energy_of(residual_);
    return {"squared_gradient", energy / operators_.geometry().volume, 14, 1e-9, "a linear field"};
  }

  Bp5Counts counts_;
  Discretisation& shared_;
  std::array<FaceMask, 1> walls_;
  Operators& operators_;
  Space& space_;
  Constraints constraints_;
  HelmholtzOperator system_;
  Jacobi jacobi_;
  ConjugateGradients iteration_;
  Field load_, solution_, residual_;
  Convergence last_;
  Index done_ = 0;
};

class Bp5Case final : public MeshCase {
 public:
  Bp5Case(TomlDeck& deck, const std::string& name)
      : MeshCase(read_walled_mesh(deck, name, Mode::bp5)), counts_(read_counts(deck)) {
    require_faces(mesh()->source());
  }

  [[nodiscard]] Facts facts() const override { return facts_with({"energy", "residual"}); }

  [[nodiscard]] bool same_problem(const DeckText& other) const override {
    TomlDeck deck = open_deck(other);
    return read_mode(deck) == Mode::bp5 && read_counts(deck) == counts_ &&
           is_posed_by(read_walled_mesh(deck, other.name, Mode::bp5));
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    return std::make_unique<Bp5Simulation>(mesh()->on_device(device, run.world, config().method),
                                           counts_);
  }

 private:
  // The geometry is on the host too while it is made.
  [[nodiscard]] double bytes_per_point() const override {
    return 8.0 * (2 * Geometry::components(Geometry::Use::flow, false) + 12);
  }

  Bp5Counts counts_;
};

}  // namespace

std::unique_ptr<Case> read_bp5_case(TomlDeck& deck, const std::string& name) {
  return std::make_unique<Bp5Case>(deck, name);
}

}  // namespace tercet::bdf
