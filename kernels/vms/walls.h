// The shear on the walls, found in two ways: from the reaction Ru at their nodes, and from the
// velocity's gradient in the elements on them.
#pragma once

#include "kernels/vms/node_physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// The first `node_count` items are nodes of the walls, and the others their triangles.
typedef struct {
  Index node_count;
  Index count;
  TERCET_IN(int) nodes;              // [item]: the node, or the one opposite the triangle
  TERCET_IN(double) normals;         // [item][4]: a unit normal, and a factor
  TERCET_IN(double) second_normals;  // [node][4]: another beside a symmetry face, or 0
} WallItems;

// Adds `weight` times the shear to `shears`. At a node that is the factor times the part of Ru off
// its normals, and takes a record: the vector and its magnitude. On a triangle it is the factor
// times the tangential velocity, and takes one value after the records: the magnitude.
TERCET_KERNEL add_wall_shear(Team team, NodeSums sums, WallItems items, Index member, double weight,
                             TERCET_IN(double) state, TERCET_INOUT(double) shears) {
  TERCET_FOR_SHARE(team, k, items.node_count) {
    const Record item = load_record(items.normals, 4 * k);
    const Record residual =
        without_part_along(totals_at(sums, items.nodes[k], member).residual, with_last(item, 0));
    const Record shear = (weight * record_element(item, 3)) *
                         without_part_along(residual, load_record(items.second_normals, 4 * k));
    store_record(shears, 4 * k,
                 load_record(shears, 4 * k) + with_last(shear, sqrt(dot_of_three(shear, shear))));
  }
  TERCET_FOR_SHARE(team, triangle, items.count - items.node_count) {
    const Index k = items.node_count + triangle;
    const Record item = load_record(items.normals, 4 * k);
    const Record velocity = load_record(state, (member * sums.nodes + items.nodes[k]) * STATE_SIZE);
    const Record sliding = without_part_along(velocity, with_last(item, 0));
    shears[4 * items.node_count + triangle] +=
        weight * record_element(item, 3) * sqrt(dot_of_three(sliding, sliding));
  }
}
TERCET_FLOPS(add_wall_shear, 28)  // the mean of 44 at a node and 20 on each of two triangles

TERCET_KERNELS_END
