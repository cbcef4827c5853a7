// One axis of a separable blur. src/ops/blur.hpp states what it computes.

// `at` is the voxel's place along the axis, which has `length` voxels that lie `stride` apart.
INLINE float blurred_at(__global const float* voxel, int at, int length, int stride, float4 sides,
                        float centre) {
  float sum = centre * *voxel;
  UNROLLED for (int step = 1; step <= BLUR_REACH; ++step) {
    const float weight = step == 1 ? sides.x : step == 2 ? sides.y : step == 3 ? sides.z : sides.w;
    sum += weight * (voxel[-min(step, at) * stride] + voxel[min(step, length - 1 - at) * stride]);
  }
  return sum;
}

// `size.w` is the axis. The source and the target have the same first plane.
KERNEL void blur(BLOCK_RANGE, int4 size, float4 sides, float centre, int first_plane,
                 __global const float* restrict source, __global float* restrict target) {
  OPEN_BLOCK(block);
  const int first_row = block * ROWS_PER_BLOCK, end_row = min(first_row + ROWS_PER_BLOCK, size.y * size.z);
  // The axes have loops of their own, because the second vectorises.
  if (size.w == 0) {
    FOR_EACH_IN_ROWS(x, row, first_row, end_row, size.x) {
      const int i = (row - first_plane * size.y) * size.x + x;
      target[i] = blurred_at(source + i, x, size.x, 1, sides, centre);
    }
    return;
  }
  const int stride = size.w == 1 ? size.x : size.x * size.y;
  FOR_EACH_IN_ROWS(x, row, first_row, end_row, size.x) {
    const int i = (row - first_plane * size.y) * size.x + x, at = size.w == 1 ? row % size.y : row / size.y;
    target[i] = blurred_at(source + i, at, AXIS(size, size.w), stride, sides, centre);
  }
}
