// The thickness on the atlas's cortex. src/stages/cortex/standard_thickness.cpp is the reference.

// `warped` has the thickness and its weight, as warp_fractions left them. `size.w` is the midline's x, which
// the average does not cross. `in_cortex` and `thickness` begin at the same plane as `warped`.
KERNEL void pool_in_atlas(BLOCK_RANGE, int4 size, float4 taps, int first_plane,
                          __global const uchar* restrict in_cortex, __global const uint4* restrict warped,
                          __global float* restrict thickness) {
  OPEN_BLOCK(block);
  const int4 box = size;
  FOR_EACH_IN_ROWS(x, row, block * ROWS_PER_BLOCK, min((block + 1) * ROWS_PER_BLOCK, size.y * size.z),
                   size.x) {
    const int4 voxel = (int4)(x, row % size.y, row / size.y, 0);
    float2 sums = 0.0f;
    if (in_cortex[AT(voxel)] != 0) {
      for (int dz = -POOLING_REACH; dz <= POOLING_REACH; ++dz) {
        for (int dy = -POOLING_REACH; dy <= POOLING_REACH; ++dy) {
          const float across = OF_FOUR(taps, max(dz, -dz)) * OF_FOUR(taps, max(dy, -dy));
          UNROLLED for (int dx = -POOLING_REACH; dx <= POOLING_REACH; ++dx) {
            const int4 there = voxel + (int4)(dx, dy, dz, 0);
            if (lies_in(size, there) && (there.x - size.w) * (x - size.w) > 0)
              sums += across * OF_FOUR(taps, max(dx, -dx)) * convert_float2(warped[AT(there)].xy);
          }
        }
      }
    }
    thickness[AT(voxel)] = sums.y > 0.0f ? sums.x / sums.y : 0.0f;
  }
}
