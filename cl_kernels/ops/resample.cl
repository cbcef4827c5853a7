// Trilinear resampling under an affine. src/ops/resample.hpp states what it computes. LANES is 1 or 8.

// The voxels at `index`, and those that follow them.
INLINE void read_pairs(__global const uchar* scan, intv index, int stored, float missing, floatv* low,
                       floatv* high) {
#if LANES == 1
#define READ_PAIRS(type) *low = VOXELS_OF(type, scan)[index], *high = VOXELS_OF(type, scan)[index + 1];
#else
#define PAIR_OF(type, lane) vload2(0, VOXELS_OF(type, scan) + index.s##lane)
#define READ_PAIRS(type)                                                                                   \
  const float16 pairs =                                                                                    \
      convert_float16((type##16)(PAIR_OF(type, 0), PAIR_OF(type, 1), PAIR_OF(type, 2), PAIR_OF(type, 3),   \
                                 PAIR_OF(type, 4), PAIR_OF(type, 5), PAIR_OF(type, 6), PAIR_OF(type, 7))); \
  *low = pairs.even, *high = pairs.odd;
#endif
  WITH_STORED_TYPE(stored, READ_PAIRS)
  if (stored != STORED_FLOAT32) return;
  *low = (VECTOR(as_int)(*low) & 0x7F800000) != 0x7F800000 ? *low : (floatv)missing;
  *high = (VECTOR(as_int)(*high) & 0x7F800000) != 0x7F800000 ? *high : (floatv)missing;
}

// `to_source` takes a voxel of the target to one of the source, and ends in the offset, gain, low and high of
// ops::Sampling. `to_view` takes it to the unit cube where it is known, and ends in `missing`, `outside` and
// `nearest`. `size` is the source's, and how it is stored. `extent` is the target's width, height and rows.
// `slab` is the planes that the lower corners of this launch lie in.
KERNEL void resample(BLOCK_RANGE, float16 to_source, float16 to_view, int4 size, int4 extent, int4 slab,
                     int source_plane, __global const uchar* restrict source, int target_plane,
                     __global float* restrict target) {
  OPEN_BLOCK(block);
  const int end_row = min((block + 1) * ROWS_PER_BLOCK, extent.z), vectors = (extent.x + LANES - 1) / LANES;
  const int row_step = size.y > 1 ? size.x : 0, plane_step = size.z > 1 ? size.x * size.y : 0;
  FOR_EACH_IN_ROWS(column, row, block * ROWS_PER_BLOCK, end_row, vectors) {
    const floatv x = (float)(column * LANES) + LOAD(lane_numbers);
    const float y = row % extent.y, z = row / extent.y;
    intv corner[3], seen = (floatv)0.0f == 0.0f, known = seen;
    floatv rest[3];
    FOR_XYZ(a) {
      const float4 to = ROW(to_source, a), in_view = ROW(to_view, a);
      const floatv share = in_view.x * x + (in_view.y * y + in_view.z * z + in_view.w);
      known &= (share >= 0.0f) & (share <= 1.0f);
      const float last = AXIS(size, a) - 1;
      const floatv place = to.x * x + (to.y * y + to.z * z + to.w);
      seen &= (place >= -0.5f) & (place <= last + 0.5f);
      floatv within = bounded(place, 0.0f, last);
      if (to_view.se > 0.0f) within = whole_part(within + 0.5f);
      corner[a] = VECTOR(convert_int)(smaller(within, (floatv)(last > 0.0f ? last - 1.0f : 0.0f)));
      rest[a] = within - VECTOR(convert_float)(corner[a]);
    }

    const intv here = (corner[2] >= slab.x) & (corner[2] < slab.y);
    const intv first =
        here ? (corner[2] - source_plane) * plane_step + corner[1] * row_step + corner[0] : (intv)0;
    floatv rows[4];
    UNROLLED for (int k = 0; k < 4; ++k) {
      floatv low, high;
      read_pairs(source, first + (k / 2 * plane_step + k % 2 * row_step), size.w, to_view.sc, &low, &high);
      rows[k] = low * (1.0f - rest[0]) + high * rest[0];
    }
    const floatv near = rows[0] * (1.0f - rest[1]) + rows[1] * rest[1];
    const floatv far = rows[2] * (1.0f - rest[1]) + rows[3] * rest[1];
    floatv value = seen ? near * (1.0f - rest[2]) + far * rest[2] : (floatv)to_view.sd;
    value = (value - to_source.sc) * to_source.sd;
    // Unlike bounded(), these keep a NaN.
    value = value < to_source.se ? (floatv)to_source.se : value;
    value = value > to_source.sf ? (floatv)to_source.sf : value;
    value = known ? value : (floatv)NAN;

    __global float* out = target + (row - target_plane * extent.y) * extent.x + column * LANES;
    if (slab.x == 0 && (column + 1) * LANES <= extent.x) {
      STORE_FLOATS(value, out);
      continue;
    }
    // The first slab writes every voxel, and the later ones only their own.
    const Floats values = {value};
    const Ints owned = {here};
    FOR_EACH_LANE(lane) {
      if (column * LANES + lane < extent.x && (slab.x == 0 || owned.of[lane] != 0))
        out[lane] = values.of[lane];
    }
  }
}
