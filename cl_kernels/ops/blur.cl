// One axis of a separable blur. src/ops/blur.hpp states what it computes.

// `behind` and `ahead` have how far away in memory each tap reads.
INLINE float blurred_at(__global const float* voxel, int4 behind, int4 ahead, float4 sides, float centre) {
  float sum = centre * *voxel;
  sum += sides.x * (voxel[-behind.x] + voxel[ahead.x]);
  sum += sides.y * (voxel[-behind.y] + voxel[ahead.y]);
  sum += sides.z * (voxel[-behind.z] + voxel[ahead.z]);
  return sum + sides.w * (voxel[-behind.w] + voxel[ahead.w]);
}

// `size.w` is the axis. The source and the target have the same first plane.
KERNEL void blur(BLOCK_RANGE, int4 size, float4 sides, float centre, int first_plane,
                 __global const float* restrict source, __global float* restrict target) {
  OPEN_BLOCK(block);
  const int first_row = block * ROWS_PER_BLOCK, end_row = min(first_row + ROWS_PER_BLOCK, size.y * size.z);
  // A tap whose weight is 0 must not read a NaN from farther away than the others.
  const int reach = sides.w > 0.0f ? 4 : sides.z > 0.0f ? 3 : sides.y > 0.0f ? 2 : 1;
  const int4 steps = min((int4)(1, 2, 3, 4), (int4)reach);
  const int stride = size.w == 0 ? 1 : size.w == 1 ? size.x : size.x * size.y;
  FOR_EACH_IN_ROWS(column, row, first_row, end_row, (size.x + LANES - 1) / LANES) {
    // The last vector of a row is moved back, so that it is whole.
    const int x = max(min(column * LANES, size.x - LANES), 0), i = (row - first_plane * size.y) * size.x + x;
    const int at = size.w == 0 ? x : size.w == 1 ? row % size.y : row / size.y;
    const int left = AXIS(size, size.w) - at - (size.w == 0 ? LANES : 1);
    if (size.x >= LANES && (size.w > 0 || min(at, left) >= reach)) {
      const int4 behind = min(steps, (int4)at) * stride, ahead = min(steps, (int4)left) * stride;
      floatv sum = centre * FLOATS_AT(source + i);
      UNROLLED for (int k = 0; k < BLUR_REACH; ++k) {
        if (k < reach)
          sum += OF_FOUR(sides, k) *
                 (FLOATS_AT(source + i - OF_FOUR(behind, k)) + FLOATS_AT(source + i + OF_FOUR(ahead, k)));
      }
      STORE_FLOATS(sum, target + i);
      continue;
    }
    NOT_VECTORISED for (int lane = 0; lane < min(LANES, size.x); ++lane) {
      const int own = at + (size.w == 0 ? lane : 0);
      target[i + lane] = blurred_at(source + i + lane, min(steps, (int4)own) * stride,
                                    min(steps, (int4)(AXIS(size, size.w) - 1 - own)) * stride, sides, centre);
    }
  }
}
