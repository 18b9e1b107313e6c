#include "apps/bdf/solvers/multigrid/joints.h"

#include <set>

#include "common/device/launch.h"
#include "modules/bdf_joints.h"

namespace tercet::bdf {
namespace {

// A joint's node is a mode of its own with this eigenvalue, and is coupled as strongly to the
// joint's value. So the one formula for all modes gives the node that value.
constexpr double penalty = 0x1p60;

// One element's line through the layers, in the stack's direction.
class Through {
 public:
  Through(const Stack& stack, std::size_t member, const Basis& basis)
      : modes(extended_modes(stack.members[member].through, basis)),
        couplings(4, modes.columns()),
        basis_(basis),
        half_length_(stack.members[member].through.length / 2) {
    const int wide = modes.columns();
    for (int end = 0; end < 2; ++end) {
      if (end == 0 ? member == 0 : member + 1 == stack.members.size()) continue;
      for (int m = 0; m < inner_modes(); ++m) {
        for (int i = 0; i < basis.size(); ++i)
          couplings(end, m) += modes(i + 1, m) * stiffness(i, node_at(end));
        couplings(2 + end, m) = -couplings(end, m);
      }
      const int own = wide - 1 - end;
      modes(node_at(end) + 1, own) = 1;
      modes(wide, own) = penalty;
      couplings(end, own) = -penalty;
      couplings(2 + end, own) = penalty / 2;  // both elements hold the joint's whole residual
    }
  }

  // Between two ends, in A + eigenvalue B with the inner nodes eliminated.
  [[nodiscard]] double condensed(int end, int other, double eigenvalue) const {
    double sum = stiffness(node_at(end), node_at(other));
    if (end == other) sum += eigenvalue * half_length_ * basis_.weight(0);
    for (int m = 0; m < modes.columns(); ++m) {
      const double own = modes(modes.columns(), m);
      if (own != penalty) sum -= couplings(end, m) * couplings(other, m) / (own + eigenvalue);
    }
    return sum;
  }

  Matrix modes;      // as extended_modes() gives them
  Matrix couplings;  // what each end's joint adds to each mode's equation, and then takes from it

 private:
  [[nodiscard]] int inner_modes() const { return modes.columns() - 2; }
  [[nodiscard]] int node_at(int end) const { return end * (basis_.size() - 1); }

  [[nodiscard]] double stiffness(int i, int j) const {
    double sum = 0;
    for (int q = 0; q < basis_.size(); ++q)
      sum += basis_.derivative(q, i) * basis_.weight(q) * basis_.derivative(q, j);
    return sum / half_length_;
  }

  const Basis& basis_;
  double half_length_;
};

// The same modes, for an element that may run against them.
Matrix turned(const Matrix& modes, bool is_reversed) {
  const int wide = modes.columns();
  return {wide + 1, wide,
          [&](int i, int m) { return modes(is_reversed && i < wide ? wide - 1 - i : i, m); }};
}

// Appends L and 1/D of the joints' L D L^T, by joint and pair of modes.
void add_factors(std::span<const Through> lines, const std::array<Matrix, 2>& sides,
                 std::vector<double>& factors) {
  constexpr double singular = 1e-12;  // as is the last pivot of a stack that is the whole mesh
  const int wide = sides[0].columns(), pairs = wide * wide;
  for (std::size_t below = 0; below + 1 < lines.size(); ++below) {
    for (int pair = 0; pair < pairs; ++pair) {
      const double eigenvalue = sides[0](wide, pair % wide) + sides[1](wide, pair / wide);
      const double diagonal =
          lines[below].condensed(1, 1, eigenvalue) + lines[below + 1].condensed(0, 0, eigenvalue);
      const double link = below > 0 ? lines[below].condensed(0, 1, eigenvalue) : 0;
      const double lower = below > 0 ? link * *(factors.end() - 2 * Index{pairs} + 1) : 0;
      const double pivot = diagonal - lower * link;
      factors.insert(factors.end(), {lower, pivot > singular * std::abs(diagonal) ? 1 / pivot : 0});
    }
  }
}

// The lists on the host.
struct Lists {
  Lists(const Space& space)
      : rank(space.world().rank()),
        wide(BDF_WIDE(space.basis().size())),
        axes(static_cast<std::size_t>(divide_up(space.layout().elements, space.width()))),
        couplings(space, Index{12} * wide, 0),
        values(space, Index{2} * wide * wide, 0),
        size(std::ssize(values.values())) {}

  // One side of a joint: the end of a member, in the stack's direction.
  void add_side(const Stack::Member& member, int end, const std::set<int>& ranks) {
    const int own_end = member.is_reversed[0] ? 1 - end : end;
    for (int pair = 0; pair < wide * wide; ++pair) {
      const int own_pair =
          member.axes[1] < member.axes[2] ? pair : pair / wide + pair % wide * wide;
      const Index place = member.rank == rank
                              ? values.place(member.element, own_end * wide * wide + own_pair)
                              : size++;
      places.push_back(static_cast<int>(place));
      if (member.rank != rank) links[member.rank].receive.push_back(place);
      for (const int other : ranks) {
        if (member.rank == rank && other != rank) links[other].send.push_back(place);
      }
    }
  }

  int rank, wide;
  std::vector<int> axes, first_joint{0}, places;
  GroupTable couplings, values;
  Index size;  // of the values, with those of other ranks
  std::vector<double> factors;
  std::map<int, HaloLink> links;
};

}  // namespace

Joints::Joints(const Space& space, std::span<const Stack> stacks, GroupTable& modes)
    : device_(space.device()),
      pairs_(BDF_WIDE(space.basis().size()) * BDF_WIDE(space.basis().size())) {
  const Basis& basis = space.basis();
  Lists lists(space);
  for (const Stack& stack : stacks) {
    const std::array sides{extended_modes(stack.sides[0], basis),
                           extended_modes(stack.sides[1], basis)};
    std::vector<Through> lines;
    std::set<int> ranks;
    for (const Stack::Member& member : stack.members) {
      const Through& line = lines.emplace_back(stack, lines.size(), basis);
      ranks.insert(member.rank);
      if (member.rank != lists.rank) continue;
      for (std::size_t d = 0; d < 3; ++d) {
        modes.put(member.element, static_cast<Index>(member.axes[d]) * BDF_MODE_PACKS(basis.size()),
                  turned(d == 0 ? line.modes : sides[d - 1], member.is_reversed[d]));
      }
      const int flip = member.is_reversed[0] ? 1 : 0;  // swaps the ends
      lists.couplings.put(
          member.element, static_cast<Index>(member.axes[0]) * 4 * lists.wide,
          {4, lists.wide, [&](int row, int m) { return line.couplings(row ^ flip, m); }});
      lists.axes[static_cast<std::size_t>(member.element / space.width())] |= 1 << member.axes[0];
    }
    add_factors(lines, sides, lists.factors);
    for (std::size_t below = 0; below + 1 < lines.size(); ++below) {
      lists.add_side(stack.members[below], 1, ranks);
      lists.add_side(stack.members[below + 1], 0, ranks);
    }
    lists.first_joint.push_back(lists.first_joint.back() + static_cast<int>(lines.size()) - 1);
  }
  halo_ = std::make_unique<HaloExchangeOf<float>>(device_, space.world(), list_of(lists.links), 1);
  values = {device_, space.precision(), stacks.empty() ? 0 : lists.size};
  if (stacks.empty()) return;
  axes = {device_, lists.axes};
  couplings = space.array_of(lists.couplings.values());
  first_joint_ = {device_, lists.first_joint};
  places_ = {device_, lists.places};
  factors_ = space.array_of(lists.factors);
}

void Joints::solve() {
  halo_->start({&values.as<float>(), 1});
  halo_->finish({&values.as<float>(), 1});
  if (!has_any()) return;
  const Teams teams{
      .count = first_joint_.size() - 1, .points = factors_.size() / 2, .array_share = 1};
  launch<solve_joints>(device_, teams, pairs_, first_joint_, places_, factors_, values);
}

}  // namespace tercet::bdf
