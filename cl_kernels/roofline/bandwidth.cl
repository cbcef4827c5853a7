// Bandwidth benchmarks. A group takes one block, which is `steps` steps of 8 VECTORs for each work-item.
// Defines: GROUP_SIZE, and VECTOR, a float vector type. `mask` is the working set in VECTORs, a power of two
// of at least STEP, minus 1.

#define STEP (8 * GROUP_SIZE)

// Eight separate sums, so that no load waits for an addition.
#define DECLARE_SUMS VECTOR s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0
#define ADD_STEP(from)        \
  s0 += from[0];              \
  s1 += from[GROUP_SIZE];     \
  s2 += from[2 * GROUP_SIZE]; \
  s3 += from[3 * GROUP_SIZE]; \
  s4 += from[4 * GROUP_SIZE]; \
  s5 += from[5 * GROUP_SIZE]; \
  s6 += from[6 * GROUP_SIZE]; \
  s7 += from[7 * GROUP_SIZE]
#define TOTAL (((s0 + s1) + (s2 + s3)) + ((s4 + s5) + (s6 + s7)))

// The data is positive, so this never stores; but the compiler cannot know that, and must keep the loads.
void keep(VECTOR total, __global VECTOR* data) {
  if (any(total < (VECTOR)(0.0f))) data[0] = total;
}

// The values vary, because some GPUs compress memory.
__kernel void fill_memory(uint first_block, uint end_block, __global VECTOR* data, uint steps) {
  const uint block = first_block + get_group_id(0);
  if (block >= end_block) return;
  for (uint i = get_local_id(0); i < steps * STEP; i += GROUP_SIZE) {
    const uint at = block * steps * STEP + i;
    data[at] = (VECTOR)(1.0f + (float)((at * 2654435761u) >> 8) * 0x1p-24f);
  }
}

__kernel void read_memory(uint first_block, uint end_block, __global VECTOR* data, uint steps, uint mask) {
  const uint block = first_block + get_group_id(0);
  if (block >= end_block) return;
  DECLARE_SUMS;
  for (uint step = 0; step < steps; ++step) {
    __global const VECTOR* from = data + (((block * steps + step) * STEP) & mask) + get_local_id(0);
    ADD_STEP(from);
  }
  keep(TOTAL, data);
}

// Reads and writes back. One launch must not wrap round the working set.
__kernel void update_memory(uint first_block, uint end_block, __global VECTOR* data, uint steps) {
  const uint block = first_block + get_group_id(0);
  if (block >= end_block) return;
  for (uint step = 0; step < steps; ++step) {
    __global VECTOR* at = data + (block * steps + step) * STEP + get_local_id(0);
#pragma unroll
    for (uint i = 0; i < 8; ++i) at[i * GROUP_SIZE] += 1.0f;
  }
}

// `mask` is 1. Reads alternate between two offsets that the compiler cannot foresee.
__kernel void read_local(uint first_block, uint end_block, __global VECTOR* data, uint steps, uint mask) {
  __local VECTOR tile[STEP + GROUP_SIZE];
  const uint item = get_local_id(0);
  for (uint i = item; i < STEP + GROUP_SIZE; i += GROUP_SIZE) tile[i] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (first_block + get_group_id(0) >= end_block) return;
  DECLARE_SUMS;
  for (uint step = 0; step < steps; ++step) {
    __local const VECTOR* from = tile + (step & mask) * GROUP_SIZE + item;
    ADD_STEP(from);
  }
  keep(TOTAL, data);
}
