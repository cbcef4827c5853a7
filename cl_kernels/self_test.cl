// Uses what the engine relies on: a block range, local memory, barriers, exp and log.
// Each block sums log(1 + exp(x)) over its GROUP_SIZE values.
__kernel void self_test(uint first_block, uint end_block, __global const float* values,
                        __global float* sums) {
  __local float partial[GROUP_SIZE];
  const uint block = first_block + get_group_id(0);
  const uint item = get_local_id(0);
  const bool in_range = block < end_block;

  partial[item] = in_range ? log(1.0f + exp(values[block * GROUP_SIZE + item])) : 0.0f;
  for (uint width = GROUP_SIZE / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < width) partial[item] += partial[item + width];
  }
  if (in_range && item == 0) sums[block] = partial[0];
}
