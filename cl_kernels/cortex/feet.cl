// Each voxel's nearest point of the white surface. src/stages/cortex/feet.cpp is the reference.

// `spacing` is in UNITS_PER_MM. A white voxel is its own foot. One beside it gets the nearest point of the
// plane through the places where the surface crosses its axes.
KERNEL void seed_feet(STRIP_ARGUMENTS, int4 spacing, __global const uchar4* restrict ribbon,
                      __global short4* restrict feet) {
  OPEN_STRIPS(begin, end, box.w);
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {
    if (!IS_INSIDE(strips[s], lane)) continue;
    const int4 voxel = voxel_of(strips[s], lane);
    const uchar4 own = ribbon[AT(voxel)];
    int4 foot = (int4)(0, 0, 0, own.w & FLOOR_BITS);
    if (own.x <= WHOLE_BYTE / 2) {
      // Clover's compiler crashes on an array that is initialised with constants.
      float nearness[3];
      FOR_XYZ(a) nearness[a] = 0.0f;
      int floor = 0;
      UNROLLED for (int k = 0; k < 6; ++k) {
        const int4 there = voxel + face_way(k);
        if (!lies_in(box, there)) continue;
        const uchar4 other = ribbon[AT(there)];
        if (other.x <= WHOLE_BYTE / 2) continue;
        const float inverse = (other.x - own.x) / ((0.5f * WHOLE_BYTE - own.x) * AXIS(spacing, k / 2));
        if (inverse > fabs(nearness[k / 2])) nearness[k / 2] = (k % 2 * 2 - 1) * inverse;
        if (floor != FLOOR_WHITE) floor = other.w & FLOOR_BITS;
      }
      const float4 normal = (float4)(nearness[0], nearness[1], nearness[2], 0.0f);
      if (floor != 0) foot = convert_int4(normal / dot(normal, normal));
      foot.w = floor;
    }
    feet[AT(voxel)] = convert_short4(foot);
  }
}

// Each voxel takes the nearest of its own foot and those of six voxels, which lie `stride` away.
KERNEL void spread_feet(STRIP_ARGUMENTS, int4 spacing, int4 stride, __global const short4* restrict before,
                        __global short4* restrict after) {
  OPEN_STRIPS(begin, end, box.w);
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {
    if (!IS_INSIDE(strips[s], lane)) continue;
    const int4 voxel = voxel_of(strips[s], lane);
    int4 best = convert_int4(before[AT(voxel)]);
    int least = best.w != 0 ? squared_length(best) : FARTHEST_FOOT * FARTHEST_FOOT;
    if (least > 0) {
      UNROLLED for (int k = 0; k < 6; ++k) {
        const int4 way = face_way(k) * stride;
        if (!lies_in(box, voxel + way)) continue;
        const int4 foot = convert_int4(before[AT(voxel + way)]) + way * spacing;
        const bool is_nearer = (foot.w != 0) & (squared_length(foot) < least);
        least = is_nearer ? squared_length(foot) : least;
        best = is_nearer ? foot : best;
      }
    }
    after[AT(voxel)] = convert_short4(best);
  }
}
