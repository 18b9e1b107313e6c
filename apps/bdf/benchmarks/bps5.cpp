#include "apps/bdf/benchmarks/bps5.h"

#include <fmt/format.h>

#include <numbers>

#include "apps/bdf/benchmarks/walled_mesh.h"
#include "apps/bdf/cases/mesh_case.h"
#include "apps/bdf/sem/algebra.h"
#include "apps/bdf/solvers/gmres.h"
#include "apps/bdf/solvers/helmholtz.h"
#include "apps/bdf/solvers/multigrid/multigrid.h"
#include "common/device/warm_up.h"

namespace tercet::bdf {
namespace {

Index read_solves(TomlDeck& deck) {
  const DeckValue* value = deck.take("bps5.solves");
  return value != nullptr ? value->whole(1, 1'000'000) : 5;
}

// A step is one solve from zero, until the residual has fallen by 1e-8.
class Bps5Simulation final : public Simulation {
 public:
  Bps5Simulation(const Flow& flow, Index solves, Discretisation& shared)
      : flow_(flow),
        solves_(solves),
        space_(shared.operators.space()),
        constraints_(space_, shared.operators.geometry(),
                     std::array{FaceMask(shared.mesh.topology, every_face(shared.mesh.source))},
                     Constraints::Norm::per_node),
        system_(shared.operators, constraints_, {.h1 = 1}),
        iteration_(system_,
                   *shared.multigrid(every_face(shared.mesh.source), flow.pressure.smoothing)),
        load_(space_.zeros()),
        solution_(space_.zeros()),
        residual_(space_.zeros()) {
    find_load();
    tolerance_ = 1e-8 * norm_of(load_);
    warm_up(space_.device(), [&] { solve(1); });
  }

  [[nodiscard]] Position position() const override {
    return {done_, 0, static_cast<double>(done_) / static_cast<double>(solves_)};
  }

  [[nodiscard]] bool finished() const override { return done_ == solves_; }

  void step() override {
    solve(flow_.most_iterations);
    ++done_;
    if (last_.residual <= tolerance_) return;
    throw SharedError(
        ExitStatus::run_failed,
        fmt::format("the residual is {:.3g} times its goal after {} iterations: raise "
                    "solver.smoothing or solver.max_iterations",
                    last_.residual / tolerance_, last_.iterations));
  }

  void conclude(Report& report) override {
    const double energy = space_.reducer().sums(system_.apply(solution_, residual_, {})).front();
    combine(space_, -1, 1, load_, residual_);
    report.results = {{"volume", constraints_.geometry.volume},
                      {"energy", energy},
                      {"iterations", static_cast<double>(last_.iterations)}};
    report.checks = {{"residual", norm_of(residual_), 0, 1.01 * tolerance_, "the true residual"}};
    const auto nodes = static_cast<double>(space_.node_count() * done_);
    report.rates = {{"dofs_per_second", nodes / report.step_seconds},
                    {"dof_iterations_per_second", nodes * last_.iterations / report.step_seconds}};
    // nekRS counts N^3 unknowns for each element, and gives its rates for one rank.
    const double its_dofs = static_cast<double>(space_.nodes().all_elements() * done_) *
                            std::pow(space_.nodes().degree(), 3) / space_.world().size();
    report.rates.push_back({"nekrs.dofs_per_second_per_rank", its_dofs / report.step_seconds});
    report.rates.push_back({"nekrs.dof_iterations_per_second_per_rank",
                            its_dofs * last_.iterations / report.step_seconds});
    Checksum checksum;
    add_to_checksum(space_, solution_, 0, 0, checksum);
    report.checksum = checksum.over_all_ranks(space_.world());
  }

 private:
  // mask gs(3 pi^2 B sin(pi x) sin(pi y) sin(pi z))
  void find_load() {
    using std::numbers::pi;
    const Nodes& nodes = space_.nodes();
    std::vector<double> values = space_.download(constraints_.geometry.mass);
    nodes.for_each_point([&](ElementPoint at) {
      const Point x = pi * nodes.node_position(at);
      values[nodes.place(at)] *= 3 * pi * pi * std::sin(x[0]) * std::sin(x[1]) * std::sin(x[2]);
    });
    space_.upload(values, load_);
    space_.sum_copies(load_);
    constraints_.clear(load_);
  }

  void solve(int most_iterations) {
    clear_field(space_, solution_);
    copy_scaled(space_, 1, load_, residual_);
    last_ = iteration_.solve(tolerance_, most_iterations, solution_, residual_);
  }

  double norm_of(const Field& residual) {
    return std::sqrt(moments_of(space_, constraints_.weights, residual).squares /
                     constraints_.geometry.volume);
  }

  const Flow& flow_;
  Index solves_;
  Space& space_;
  Constraints constraints_;
  HelmholtzOperator system_;
  Gmres iteration_;
  Field load_, solution_, residual_;
  double tolerance_ = 0;
  Convergence last_;
  Index done_ = 0;
};

class Bps5Case final : public MeshCase {
 public:
  Bps5Case(TomlDeck& deck, const std::string& name)
      : MeshCase(read_walled_mesh(deck, name, Mode::bps5)), solves_(read_solves(deck)) {
    require_faces(mesh()->source());
  }

  [[nodiscard]] Facts facts() const override {
    return facts_with({"volume", "energy", "iterations"});
  }

  [[nodiscard]] bool same_problem(const DeckText& other) const override {
    TomlDeck deck = open_deck(other);
    return read_mode(deck) == Mode::bps5 &&
           is_posed_by(read_walled_mesh(deck, other.name, Mode::bps5));
  }

  [[nodiscard]] std::unique_ptr<Simulation> start(const RunContext& run,
                                                  Device& device) const override {
    return std::make_unique<Bps5Simulation>(config().flow, solves_,
                                            mesh()->on_device(device, run.world, config().method));
  }

 private:
  [[nodiscard]] double bytes_per_point() const override {
    constexpr int vectors_positions_and_lists = 12;
    return 8.0 * (Geometry::components(Geometry::Use::flow, false) + Gmres::fields +
                  vectors_positions_and_lists) +
           4.0 * Geometry::components(Geometry::Use::matrices, false) +
           Multigrid::bytes_per_point(config().flow.mesh.degree);
  }

  Index solves_;
};

}  // namespace

std::unique_ptr<Case> read_bps5_case(TomlDeck& deck, const std::string& name) {
  return std::make_unique<Bps5Case>(deck, name);
}

}  // namespace tercet::bdf
