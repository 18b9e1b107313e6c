#include "apps/bdf/solvers/multigrid/schwarz.h"

#include "common/device/launch.h"
#include "modules/bdf_plain_smoother.h"
#include "modules/bdf_smoother.h"

namespace tercet::bdf {
namespace {

// The inverse of face_point(): a + n b.
int place_on_face(std::size_t face, Triple point, int n) {
  return point[face < 2 ? 1 : 0] + n * point[face < 4 ? 2 : 1];
}

}  // namespace

Schwarz::Schwarz(LevelFields& level, const Subdomains& subdomains, Kernels kernels)
    : level_(level),
      is_plain_(kernels == Kernels::plain),
      halo_(level.space.device(), level.space.world(), find_layers(), 1) {
  const Space& space = level.space;
  const int n = space.basis().size(), width = space.width(), lines = BDF_WIDE(n) * BDF_WIDE(n);
  teams_ = is_plain_ ? space.groups_with(2 * lines * BDF_WIDE(n), lines)
                     : space.groups_with(BDF_SCHWARZ_PACKS(n, width),
                                         divide_up(lines, BDF_SCHWARZ_LINES(width)));
  const Index packs = BDF_MODE_PACKS(n);
  GroupTable modes(space, 3 * packs, 1);  // the 1 gives the padding an eigenvalue to divide by
  for (int element = 0; const ElementBox& box : subdomains.boxes) {
    for (Index first = 0; const Span& span : box)
      modes.put(element, std::exchange(first, first + packs), extended_modes(span, space.basis()));
    ++element;
  }
  joints_ = std::make_unique<Joints>(space, subdomains.stacks, modes);
  modes_ = space.array_of(modes.values());
  if (joints_->has_any())
    kept_ = {space.device(), space.precision(), teams_.count * width * lines * BDF_WIDE(n)};
}

// A face's layer travels in the order of its sender, and a link's faces in that of their names
// there.
std::vector<HaloLink> Schwarz::find_layers() {
  const Space& space = level_.space;
  const HexTopology& topology = space.nodes().topology();
  const int n = space.basis().size(), elements = space.layout().elements;
  const auto inside = [&](int element, std::size_t face, int k) {
    return space.address({element, point_at(face_point(face, k % n, k / n, n, 1), n)});
  };
  auto size = static_cast<int>(space.layout().stride);
  const Layer zeros{size - 1, 0, 0};  // in the padding
  std::vector<Layer> found(static_cast<std::size_t>(6 * round_up(elements, space.width())), zeros);
  std::map<int, HaloLink> links;
  std::map<std::tuple<int, Index, std::size_t>, int> arrivals;  // by rank, element and face
  for (int side = 0; side < 6 * elements; ++side) {
    const int element = side / 6;
    const auto face = static_cast<std::size_t>(side % 6);
    if (topology.element(element).faces[face] != HexElement::inner_face) continue;
    const HexTopology::Neighbour other = topology.neighbour(element, face);
    const bool is_own = other.element < elements;
    const auto address = [&](int a, int b) {
      const int k = place_on_face(
          other.face, topology.across(element, face, face_point(face, a, b, n), n - 1), n);
      return is_own ? inside(other.element, other.face, k) : size + k;
    };
    const int first = address(0, 0);
    found[static_cast<std::size_t>(side)] = {first, address(1, 0) - first, address(0, 1) - first};
    if (is_own) continue;
    const HexElement& ghost = topology.element(other.element);
    for (int k = 0; k < n * n; ++k) links[ghost.rank].send.push_back(inside(element, face, k));
    arrivals[{ghost.rank, ghost.number, other.face}] = std::exchange(size, size + n * n);
  }
  for (const auto& [name, first] : arrivals) {
    for (int k = 0; k < n * n; ++k) links[std::get<0>(name)].receive.push_back(first + k);
  }
  layers_ = {space.device(), found};
  level_.residual = {space.device(), space.precision(), Index{size}};
  return list_of(links);
}

void Schwarz::find_direction(double keep, double gain, const Field& added) {
  const Space& space = level_.space;
  Device& device = space.device();
  const int n = space.basis().size();
  const ModuleGetter tuned = bdf_smoother_variant(n - 1);
  halo_.start({&level_.residual.as<float>(), 1});
  halo_.finish({&level_.residual.as<float>(), 1});
  SchwarzSolveOf<AnyReal> op{.keep = keep,
                             .gain = gain,
                             .modes = modes_,
                             .layers = layers_,
                             .residual = level_.residual,
                             .axes = joints_->axes,
                             .couplings = joints_->couplings,
                             .joints = joints_->values,
                             .kept = kept_};
  if (joints_->has_any()) {
    is_plain_ ? launch<plain_condense_stacks>(device, teams_, space.layout(), n, op)
              : launch<condense_stacks>(device, tuned, teams_, space.layout(), op);
  }
  joints_->solve();
  op.solution = added;
  op.direction = level_.direction;
  if (joints_->has_any()) {
    op.residual = {};
    is_plain_ ? launch<plain_stacked_direction>(device, teams_, space.layout(), n, op)
              : launch<stacked_direction>(device, tuned, teams_, space.layout(), op);
  } else {
    is_plain_ ? launch<plain_schwarz_direction>(device, teams_, space.layout(), n, op)
              : launch<schwarz_direction>(device, tuned, teams_, space.layout(), op);
  }
}

}  // namespace tercet::bdf
