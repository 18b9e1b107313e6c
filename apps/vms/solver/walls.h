// One member's wall shear, by two routes: the reaction at a wall's nodes, and the velocity's
// gradient in the elements on it.
#pragma once

#include "apps/vms/solver/forcing.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"

namespace tercet::vms {

// The shear at an instant, or its mean over a time, laid out as add_wall_shear leaves it.
struct WallShear {
  std::vector<double> values;

  // Of the k-th of Walls::nodes().
  [[nodiscard]] Point vector(std::size_t k) const {
    return {values[4 * k], values[4 * k + 1], values[4 * k + 2]};
  }
  [[nodiscard]] double size(std::size_t k) const { return values[4 * k + 3]; }

  // The oscillatory shear index, and the relative residence time. Both are 0 where there is no
  // shear.
  [[nodiscard]] double osi(std::size_t k) const {
    return size(k) > 0 ? std::max(0.5 * (1 - norm(vector(k)) / size(k)), 0.0) : 0;
  }
  [[nodiscard]] double rrt(std::size_t k) const {
    return norm(vector(k)) > 0 ? 1 / norm(vector(k)) : 0;
  }
};

// The mean height of the elements on a wall, by area. Collective.
double first_layer_thickness(const Surface& wall, const Communicator& world);

class Walls {
 public:
  // Over one wall, by area.
  struct Means {
    double reaction = 0, gradient = 0, osi = 0;
  };

  // The arguments must outlive it.
  Walls(const Sample& sample, const Stepper& stepper, int member, Device& device,
        const Communicator& world);

  // Those that this rank owns and that touch only walls and symmetry faces, with the area of all
  // walls there. Elsewhere the reaction holds another face's share.
  [[nodiscard]] const std::vector<SurfaceNode>& nodes() const { return nodes_; }

  // Whether the k-th of those is on a wall whose shear is left out.
  [[nodiscard]] bool is_coarse(std::size_t k) const {
    return coarse_nodes_.contains(nodes_[k].node);
  }

  [[nodiscard]] Buffer<double> empty_sums() const {
    return {device_, 3 * std::ssize(nodes_) + list_.nodes.size()};
  }

  // Adds the shear of the last step, times a weight.
  void add_to(Buffer<double>& sums, double weight) const {
    stepper_.add_wall_shear(list_, member_, weight, sums);
  }
  [[nodiscard]] WallShear now() const;

  // The rest is collective.
  [[nodiscard]] Means means(const WallShear& shear, std::size_t face) const;

  // Of the sizes at the nodes: the L2 norm by area of the difference, over that of `shear`.
  [[nodiscard]] double change(const WallShear& shear, const WallShear& earlier) const;

  void save(ArrayWriter& checkpoint, const std::string& name, std::span<const double> values) const;
  [[nodiscard]] std::vector<double> load(const ArrayReader& checkpoint,
                                         const std::string& name) const;

 private:
  [[nodiscard]] std::pair<ArrayLayout, ArrayLayout> layouts()
      const;  // of the nodes, and of the triangles

  const Domain& domain_;
  const Stepper& stepper_;
  int member_;
  Device& device_;
  const Communicator& world_;
  std::vector<SurfaceNode> nodes_;
  std::set<int> coarse_nodes_;
  std::vector<int> places_;                   // in nodes_, by node of the part, or -1
  std::vector<std::size_t> first_triangles_;  // by face: the place of its first in a WallShear
  WallList list_;
};

}  // namespace tercet::vms
