// Trilinear resampling under an affine. src/ops/resample.hpp states what it computes. LANES is 1 or 8, and
// divides the target's width.

#define FOR_XYZ(a) UNROLLED for (int a = 0; a < 3; ++a)

#if LANES == 1
#define GATHER(type, voxels, index) (float)((__global const type*)(voxels))[index]
#else
#define GATHER_LANE(type, voxels, index, lane) ((__global const type*)(voxels))[(index).s##lane]
#define GATHER_FOUR(type, voxels, index)                                    \
  GATHER_LANE(type, voxels, index, 0), GATHER_LANE(type, voxels, index, 1), \
      GATHER_LANE(type, voxels, index, 2), GATHER_LANE(type, voxels, index, 3)
#define GATHER(type, voxels, index) \
  convert_float8((type##8)(GATHER_FOUR(type, voxels, (index).lo), GATHER_FOUR(type, voxels, (index).hi)))
#endif

INLINE floatv voxels_at(__global const uchar* voxels, intv index, const Resampling* how) {
  if (how->stored == STORED_UINT8) return GATHER(uchar, voxels, index);
  if (how->stored == STORED_UINT16) return GATHER(ushort, voxels, index);
  if (how->stored == STORED_INT16) return GATHER(short, voxels, index);
  const floatv values = GATHER(float, voxels, index);
  const intv finite = (VECTOR(as_int)(values) & 0x7F800000) != 0x7F800000;
  return finite ? values : (floatv)how->missing;
}

KERNEL void resample(uint first_block, uint end_block, Resampling how, __global const uchar* restrict source,
                     __global float* restrict target) {
  const uint block = first_block + get_group_id(0);
  if (block >= end_block) return;
  const uint end = min((block + 1) * VOXELS_PER_BLOCK, (uint)how.voxels);
  for (uint i = block * VOXELS_PER_BLOCK + get_local_id(0) * LANES; i < end; i += GROUP * LANES) {
    const uint row = i / how.width, plane = row / how.height;
    const floatv x = (float)(i - row * how.width) + LOAD(lane_numbers);
    const float y = row - plane * how.height, z = how.first_target_plane + plane;
    intv corner[3], seen = (floatv)0.0f == 0.0f;
    floatv rest[3];
    FOR_XYZ(a) {
      const float last = how.source_size[a] - 1;
      const floatv place =
          how.to_source[a][0] * x + (how.to_source[a][1] * y + how.to_source[a][2] * z + how.to_source[a][3]);
      seen &= (place >= -0.5f) & (place <= last + 0.5f);
      const floatv within = bounded(place, 0.0f, last);
      corner[a] = VECTOR(convert_int)(smaller(within, (floatv)(last - 1.0f)));
      rest[a] = within - VECTOR(convert_float)(corner[a]);
    }
    const intv here = (corner[2] >= how.first_source_plane) & (corner[2] < how.end_source_plane);
    const int row_step = how.source_size[0], plane_step = row_step * how.source_size[1];
    const intv first =
        here ? (corner[2] - how.first_source_plane) * plane_step + corner[1] * row_step + corner[0] : (intv)0;
    floatv rows[4];
    UNROLLED for (int k = 0; k < 4; ++k) {
      const intv index = first + k / 2 * plane_step + k % 2 * row_step;
      rows[k] =
          voxels_at(source, index, &how) * (1.0f - rest[0]) + voxels_at(source, index + 1, &how) * rest[0];
    }
    const floatv near = rows[0] * (1.0f - rest[1]) + rows[1] * rest[1];
    const floatv far = rows[2] * (1.0f - rest[1]) + rows[3] * rest[1];
    const floatv value = seen ? near * (1.0f - rest[2]) + far * rest[2] : (floatv)how.missing;
    const floatv scaled = bounded((value - how.offset) * how.gain, how.low, how.high);
    // The first slab writes every voxel, so that the later ones never read what is undefined.
    ALIGNED(float, target + i) = how.first_source_plane == 0 ? scaled
                                 : here                      ? scaled
                                                             : ALIGNED(float, target + i);
  }
}
