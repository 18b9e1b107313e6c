// The shear on the walls, found in two ways: from the reaction Ru at their nodes, and from the
// velocity's gradient in the elements on them.
#pragma once

#include "kernels/vms/node_physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// Adds `weight` times the shear to `sums`. Each item has a node, and a record of a unit normal and
// a factor.
//
// The first `node_count` items are nodes of the walls. Their shear is the factor times the
// part of Ru that is normal to that vector and to its record in `second_normals`, and each has a
// record in `sums`: the vector and its magnitude.
//
// The others are triangles of the walls, each with the node opposite it. Their shear is the factor
// times the tangential part of that node's velocity. Each has one value after the records: the
// magnitude.
TERCET_KERNEL add_wall_shear(Team team, MemberLayout layout, TERCET_IN(int) first_partial,
                             TERCET_IN(int) node_partials, TERCET_IN(double) partials,
                             Index node_count, Index count, TERCET_IN(int) item_nodes,
                             TERCET_IN(double) items, TERCET_IN(double) second_normals,
                             Index member, double weight, TERCET_IN(double) state,
                             TERCET_INOUT(double) sums) {
  TERCET_FOR_SHARE(team, k, node_count) {
    const Record item = load_record(items, 4 * k);
    const Record residual =
        member_residual(layout, first_partial, node_partials, partials, item_nodes[k], member);
    const Record tangential = without_part_along(without_part_along(residual, with_last(item, 0)),
                                                 load_record(second_normals, 4 * k));
    const Record shear = (weight * record_element(item, 3)) * tangential;
    store_record(sums, 4 * k,
                 load_record(sums, 4 * k) + with_last(shear, sqrt(dot_of_three(shear, shear))));
  }
  TERCET_FOR_SHARE(team, triangle, count - node_count) {
    const Index k = node_count + triangle;
    const Record item = load_record(items, 4 * k);
    const Record velocity =
        load_record(state, (member * layout.nodes + item_nodes[k]) * STATE_SIZE);
    const Record sliding = without_part_along(velocity, with_last(item, 0));
    sums[4 * node_count + triangle] +=
        weight * record_element(item, 3) * sqrt(dot_of_three(sliding, sliding));
  }
}

TERCET_KERNELS_END
