// The plan by which many lanes sum a block's corners, in the order that one lane would.
//
// The elements go in rounds, each of which leaves its corners in slots of scratch. Chains of lanes
// then add them up, and in each step every chain carries out one order. The host gives the chains
// equal work, so no lane waits for the node with the most corners.
#pragma once

#include "kernels/vms/types.h"

TERCET_TYPES_BEGIN(tercet::vms)

// In a single run each lane of a chain sums one of the values, and in a batch one member's values.
enum { CHAINS = 16, CHAIN_LANES = 8, PLAN_LANES = CHAINS * CHAIN_LANES };

// An order is an Index of these fields: slots to add in turn, then a target and flags.
enum { ORDER_SLOTS = 4, ORDER_TARGET = ORDER_SLOTS, ORDER_FLAGS, ORDER_FIELD_BITS = 10 };
enum { NO_SLOT = 4 * BLOCK_ELEMENTS };
enum {
  ORDER_RESUMES = 1,  // the sum starts from the block's partial `target`
  ORDER_STORES = 2,   // it ends in that partial
  ORDER_CARRIES = 4   // it ends in the slot `target`, for a later round
};

// A single run has one round. Scratch has a plane of slots for each value, and then the orders.
// NO_SLOT holds zero, and the padding puts the values of a slot in different banks.
enum { PLANE_SIZE = NO_SLOT + 2, PLANES_SIZE = SUM_VALUES * PLANE_SIZE };

// A round of a batch has a lane for each element and member, and a slot is a BATCH_ITEM. The first
// 4 ROUND_ELEMENTS slots hold the round's corners, and the rest carry sums to later rounds.
enum { ROUND_ELEMENTS = PLAN_LANES / (int)BATCH_WIDTH };

TERCET_TYPES_END
