// Reads an atlas's maps where a displacement takes the voxels of a subject. See Warp in
// src/registration/work.hpp.

INLINE void blend_maps(__global const uchar16* maps, int4 size, const Corner* corner, uchar16* blends) {
  Ints indices, weights[8];
  indices.all = corner->index;
  UNROLLED for (int k = 0; k < 8; ++k) {
    floatv weight = WHOLE_WEIGHT;
    FOR_XYZ(a) weight *= (k >> a & 1) != 0 ? corner->rest[a] : 1.0f - corner->rest[a];
    weights[k].all = VECTOR(convert_int)(weight + 0.5f);
  }
  FOR_EACH_LANE(lane) {
    __global const uchar16* first = maps + indices.of[lane];
    ushort16 sum = (ushort)128;
    UNROLLED for (int k = 0; k < 8; ++k) {
      sum += convert_ushort16(first[((k >> 2) * size.y + (k >> 1 & 1)) * size.x + (k & 1)]) *
             (ushort)weights[k].of[lane];
    }
    blends[lane] = convert_uchar16(sum >> 8);
  }
}

// From [lane][map] to out[map][voxel of the run].
INLINE void store_by_map(uchar16* blends, int maps, __global uchar* out) {
#if LANES == 1
  union {
    uchar16 all;
    uchar of[BYTE_MAPS];
  } blend;
  blend.all = blends[0];
  UNROLLED for (int map = 0; map < BYTE_MAPS; ++map) {
    if (map < maps) out[map * RUN] = blend.of[map];
  }
#else
  // Three perfect shuffles of the 128 bytes transpose them.
  UNROLLED for (int shuffle = 0; shuffle < 3; ++shuffle) {
    uchar16 mixed[8];
    UNROLLED for (int k = 0; k < 4; ++k) {
      mixed[2 * k] = ((uchar16)(blends[k].lo, blends[k + 4].lo)).s08192a3b4c5d6e7f;
      mixed[2 * k + 1] = ((uchar16)(blends[k].hi, blends[k + 4].hi)).s08192a3b4c5d6e7f;
    }
    UNROLLED for (int k = 0; k < 8; ++k) blends[k] = mixed[k];
  }
  UNROLLED for (int map = 0; map < BYTE_MAPS; ++map) {
    if (map < maps) ALIGNED(uchar, out + map * RUN) = map % 2 == 0 ? blends[map / 2].lo : blends[map / 2].hi;
  }
#endif
}

// `grid` and `fine` each hold a first cell in mm, and the cells a mm. `size.w` is the number of maps wanted.
// `values` has the nearest fine cells of `most_runs` runs, and then the maps.
KERNEL void warp_maps(uint first_block, uint end_block, DISPLACEMENT_ARGUMENTS,
                      __global const ushort4* restrict runs, int run_count, int most_runs, float4 to_x,
                      float4 to_y, float4 to_z, __global const uchar16* restrict maps, float4 grid, int4 size,
                      float4 fine, int4 fine_size, __global int* restrict values) {
  OPEN_BLOCK(block);
  FOR_EACH_OF_BLOCK(i, block, run_count * RUN) {
    const float4 first = convert_float4(runs[i / RUN]);
    const floatv voxel[3] = {first.x + (float)(i % RUN) + LOAD(lane_numbers), (floatv)first.y,
                             (floatv)first.z};
    floatv place[3] = {times_row(to_x, voxel), times_row(to_y, voxel), times_row(to_z, voxel)};
    floatv shift[3], cell[3], nearest = 0.0f;
    find_shift(DISPLACEMENT, place, shift);
    UNROLLED for (int a = 2; a >= 0; --a) {
      place[a] += shift[a];
      cell[a] = (place[a] - AXIS(grid, a)) * grid.w;
      const floatv in_fine = bounded((place[a] - AXIS(fine, a)) * fine.w, 0.0f, AXIS(fine_size, a) - 1);
      nearest = nearest * (float)AXIS(fine_size, a) + whole_part(in_fine + 0.5f);
    }
    ALIGNED(int, values + i) = 2 * VECTOR(convert_int)(nearest) + (place[0] > 0.0f ? (intv)1 : (intv)0);

    Corner corner;
    find_corner_in(cell, size, &corner);
    uchar16 blends[LANES];
    blend_maps(maps, size, &corner, blends);
    store_by_map(blends, size.w,
                 (__global uchar*)(values + most_runs * RUN) + i / RUN * size.w * RUN + i % RUN);
  }
}
