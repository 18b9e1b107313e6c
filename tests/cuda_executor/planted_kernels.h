// Kernels for the executor's own tests. Most have a fault, unless their last argument mends it.
#pragma once

namespace tercet::executor::planted {

// Each takes (double* values, const double* same_values, bool is_mended).
extern const void* const overrun;
extern const void* const shared_overrun;
extern const void* const misaligned_pair;
extern const void* const unset_scratch;
extern const void* const shared_race;
extern const void* const overwritten_scratch;
extern const void* const race_within_warp;
extern const void* const race_between_blocks;
extern const void* const plain_read_of_atomic;
extern const void* const unpublished_result;
extern const void* const disagreeing_stores;
extern const void* const divergent_barrier;
extern const void* const skipped_barrier;
extern const void* const divergent_shuffle;
extern const void* const write_after_read_only;
extern const void* const unknown_instruction;

// Takes (const double* from, double* to), and has at most 64 threads.
extern const void* const add_one;

}  // namespace tercet::executor::planted
