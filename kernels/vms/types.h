// The layout of the VMS solver's arrays.
//
// A stepper has one member for each sample that it steps. Most arrays hold all of one member, and
// then all of the next:
//   state      [member][node][STATE_SIZE]   doubles in either precision
//   flows      [member][node][FLOW_SIZE]
//   partials   [member][partial][SUM_SIZE]  the sum over one tile at one of its nodes
//   places     [node][PLACE_SIZE]
//   fluids     [member][FLUID_SIZE]
#pragma once

#include "common/base/types.h"

TERCET_TYPES_BEGIN(tercet::vms)

enum { STATE_SIZE = 4 };  // (u, p)

// (U, P), extrapolated to the middle of the step; then pi, and a spare.
enum { FLOW_PROJECTION = 4, FLOW_SIZE = 8 };

// x, and 1/m.
enum { PLACE_INVERSE_MASS = 3, PLACE_SIZE = 4 };

// (N, R), and then B' and a spare. physics.h defines them.
enum { SUM_PROJECTION = 4, SUM_VALUES = 7, SUM_SIZE = 8 };

// The state at a node, and (Ru, Rp).
enum { READING_RESIDUAL = STATE_SIZE, READING_SIZE = STATE_SIZE + 4 };

enum { SUBSCALE_SIZE = 12 };  // s at each vertex of an element

// The scale is 1/limit^2 for the member's speed limit, so the host has to act only if scale |u|^2
// exceeds 1.
enum { FLUID_VISCOSITY, FLUID_SOUND_SPEED_SQUARED, FLUID_SPEED_SCALE, FLUID_SIZE };

// A fan of n elements has n + 3 vertices. On a GPU the fans of a group are a warp's.
enum { FAN_ELEMENTS = 6, FAN_VERTICES = FAN_ELEMENTS + 3, GPU_GROUP_FANS = 32 };

// Lists of nodes hold their numbers times this, which saves a CPU a shift for each address.
enum { LIST_SCALE = 4 };

// Where a Pack is of members, each node of a tile has so many in scratch.
enum { SLOT_PACKS = 2 * SUM_VALUES };

// How far ahead a CPU fetches. The subscales, and the lists, are longer by as much.
enum { FETCH_ROWS = 8, FETCH_ENTRIES = 256, FETCH_PARTIALS = 96, FETCH_SLOTS = 8 };

enum { SECTOR_BYTES = 32 };  // what one prefetch brings on a GPU

// The lanes that a multiprocessor should hold: the most that need no spills.
enum { NODE_LANES = 640 };
#define ELEMENT_LANES TERCET_BY_PRECISION(256, 512)

// The work of one team: a tile of one member.
typedef struct {
  int member;
  int first_group, end_group;
  int first_partial, end_partial;
  int first_sum;  // where its lists of sums begin
} TileWork;

// Where a round's parts of the lists begin.
typedef struct {
  int fan_node, sum, corner;
} RoundStart;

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

TERCET_TYPES_END
