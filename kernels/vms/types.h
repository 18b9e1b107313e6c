// The layout of the VMS solver's arrays, in doubles.
#pragma once

#include "common/mesh/tet/tet_layout.h"

TERCET_TYPES_BEGIN(tercet::vms)

// What elements read at a node, as three records.
enum {
  NODE_FLOW = 0,        // (U, P), extrapolated to the middle of the step
  NODE_PROJECTION = 4,  // pi, and a spare
  NODE_PLACE = 8,       // x, and 1/m
  NODE_INVERSE_MASS = 11,
  NODE_SIZE = 12
};

// What elements sum to a node, as two records.
enum {
  SUM_RESIDUAL = 0,    // (Ru, Rp)
  SUM_PROJECTION = 4,  // B, and a spare
  SUM_VALUES = 7,
  SUM_SIZE = 8
};

enum {
  STATE_SIZE = 4,                        // (u, p) at a node
  READING_SIZE = STATE_SIZE + SUM_SIZE,  // both of those
  READING_RESIDUAL = STATE_SIZE + SUM_RESIDUAL,

  SUBSCALE_SIZE = 12  // s at each vertex of an element
};

// One lane keeps a slot in scratch for each node of its block: its three records, its force, and
// its sums.
enum { SLOT_FORCE = NODE_SIZE, SLOT_SUMS = 16, SLOT_SIZE = SLOT_SUMS + SUM_SIZE };

// How far ahead a CPU fetches. The array of subscales is longer by FETCH_ELEMENTS.
enum { FETCH_ELEMENTS = 32, FETCH_PARTIALS = 48 };

// The lanes that a multiprocessor should hold: the most that need no spills, with 168 and 80
// registers each.
enum { ELEMENT_LANES = 384, NODE_LANES = 768 };

// A block, as the element kernels take it.
typedef struct {
  int first_group;
  int size;  // elements
  int first_partial, end_partial;
  int first_step, steps;  // of its plan, and in each round of that
} BlockWork;

// A boundary term is a face's number and a vector: at a Dirichlet node the velocity, at an outlet
// node the area vector n_A and 1/|n_A|^2, and on a slip face a unit normal. A face's record holds
// what changes from step to step.
enum {
  FACE_KIND = 0,
  FACE_VALUE = 1,        // the factor on the velocity, or the outlet's load
  FACE_BACKFLOW = 2,     // the coefficient of the backflow term
  FACE_SPARED = 3,       // the inflow at a node up to which that term spares the normal velocity
  FACE_PRESSURE = 4,     // the deck's, beyond an outlet
  FACE_HYDROSTATIC = 5,  // gravity . x at an outlet's centre
  FACE_SIZE = 8
};
enum { FACE_IS_GIVEN, FACE_IS_SLIP, FACE_IS_OUTLET };

// Where a kernel that serves single runs and batches alike finds one member's values. Value v of
// item k lies at k size + v width + member.
typedef struct {
  Index nodes, partial_size, flow_size;
  int width;
} MemberLayout;

// A batch steps this many samples, its members. An item of its flows or partials is seven values,
// each for all members side by side. An element's twelve subscale values lie likewise.
enum { BATCH_WIDTH = 8, BATCH_ITEM = SUM_VALUES * BATCH_WIDTH };
#define BATCH_PACKS (BATCH_WIDTH / TERCET_PACK_WIDTH)

// An element's stored shape: four gradients, then the volume.
enum { SHAPE_VOLUME = 12, SHAPE_SIZE };

// The fluids' table has these in turn, each for BATCH_WIDTH members. The scale is 1/limit^2 for the
// member's speed limit, so the host has to act only if scale |u|^2 exceeds 1.
enum { FLUID_VISCOSITY, FLUID_SOUND_SPEED_SQUARED, FLUID_SPEED_SCALE, FLUID_VALUES };

TERCET_TYPES_END
