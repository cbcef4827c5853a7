// Reads an atlas's maps where a displacement takes the voxels of a subject. See Warp in
// src/registration/passes.hpp.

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

// From [lane][map] to out[map][voxel of the strip].
INLINE void store_by_map(uchar16* blends, int maps, __global uchar* out) {
#if LANES == 1
  union {
    uchar16 all;
    uchar of[BYTE_MAPS];
  } blend;
  blend.all = blends[0];
  UNROLLED for (int map = 0; map < BYTE_MAPS; ++map) {
    if (map < maps) out[map * STRIP] = blend.of[map];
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
    if (map < maps)
      ALIGNED(uchar, out + map * STRIP) = map % 2 == 0 ? blends[map / 2].lo : blends[map / 2].hi;
  }
#endif
}

// `from_voxel` ends in the number of maps that are wanted, and whether `nearest` is. `grids` is the maps' and
// the fine one, as registration::lattice_pair() gives them.
KERNEL void warp_maps(BLOCK_RANGE, DISPLACEMENT_ARGUMENTS, float16 from_voxel, float16 grids,
                      __global const uchar16* restrict maps, int strip_count, int first_strip,
                      __global const ushort4* restrict strips, __global uchar* restrict values,
                      __global int* restrict nearest) {
  OPEN_BLOCK(block);
  const int4 size = convert_int4(grids.s4567);
  const int map_count = from_voxel.sc, end = min((block + 1) * STRIPS_PER_BLOCK, strip_count);
  FOR_EACH_VECTOR(i, (block * STRIPS_PER_BLOCK - first_strip) * STRIP, (end - first_strip) * STRIP) {
    const float4 first = convert_float4(strips[i / STRIP]);
    const floatv voxel[3] = {first.x + (float)(i % STRIP) + LOAD(lane_numbers), (floatv)first.y,
                             (floatv)first.z};
    floatv place[3], shift[3], cell[3], fine = 0.0f;
    FOR_XYZ(a) place[a] = times_row(ROW(from_voxel, a), voxel);
    find_shift(DISPLACEMENT, place, shift);
    UNROLLED for (int a = 2; a >= 0; --a) {
      place[a] += shift[a];
      cell[a] = (place[a] - AXIS(grids.s0123, a)) * grids.s3;
      const floatv in_fine =
          bounded((place[a] - AXIS(grids.s89ab, a)) * grids.sb, 0.0f, AXIS(grids.scdef, a) - 1.0f);
      fine = fine * AXIS(grids.scdef, a) + whole_part(in_fine + 0.5f);
    }
    if (from_voxel.sd > 0.0f)
      ALIGNED(int, nearest + i) = 2 * VECTOR(convert_int)(fine) + (place[0] > 0.0f ? (intv)1 : (intv)0);

    Corner corner;
    find_corner_in(cell, size, &corner);
    uchar16 blends[LANES];
    blend_maps(maps, size, &corner, blends);
    store_by_map(blends, map_count, values + i / STRIP * map_count * STRIP + i % STRIP);
  }
}
