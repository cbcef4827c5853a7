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

INLINE floatv voxels_at(__global const uchar* voxels, intv index, int stored, float missing) {
  if (stored == STORED_UINT8) return GATHER(uchar, voxels, index);
  if (stored == STORED_UINT16) return GATHER(ushort, voxels, index);
  if (stored == STORED_INT16) return GATHER(short, voxels, index);
  const floatv values = GATHER(float, voxels, index);
  const intv finite = (VECTOR(as_int)(values) & 0x7F800000) != 0x7F800000;
  return finite ? values : (floatv)missing;
}

// The three rows take a voxel of the whole target to one of the whole source. `size` is the source's, and how
// it is stored. `extent` is the target's width, height, first plane and voxels. `slab` is the source's first
// and last plane that this launch has. `scaling` is the offset, gain, low and high of ops::Scaling.
KERNEL void resample(uint first_block, uint end_block, float4 to_x, float4 to_y, float4 to_z, int4 size,
                     int4 extent, int2 slab, float4 scaling, float missing,
                     __global const uchar* restrict source, __global float* restrict target) {
  const uint block = first_block + get_group_id(0);
  if (block >= end_block) return;
  const uint end = min((block + 1) * VOXELS_PER_BLOCK, (uint)extent.w);
  for (uint i = block * VOXELS_PER_BLOCK + get_local_id(0) * LANES; i < end; i += GROUP * LANES) {
    const uint row = i / extent.x, plane = row / extent.y;
    const floatv x = (float)(i - row * extent.x) + LOAD(lane_numbers);
    const float y = row - plane * extent.y, z = extent.z + plane;
    intv corner[3], seen = (floatv)0.0f == 0.0f;
    floatv rest[3];
    FOR_XYZ(a) {
      const float last = (a == 0 ? size.x : a == 1 ? size.y : size.z) - 1;
      const float4 to = a == 0 ? to_x : a == 1 ? to_y : to_z;
      const floatv place = to.x * x + (to.y * y + to.z * z + to.w);
      seen &= (place >= -0.5f) & (place <= last + 0.5f);
      const floatv within = bounded(place, 0.0f, last);
      corner[a] = VECTOR(convert_int)(smaller(within, (floatv)(last - 1.0f)));
      rest[a] = within - VECTOR(convert_float)(corner[a]);
    }
    const intv here = (corner[2] >= slab.x) & (corner[2] < slab.y);
    const int row_step = size.x, plane_step = row_step * size.y;
    const intv first = here ? (corner[2] - slab.x) * plane_step + corner[1] * row_step + corner[0] : (intv)0;
    floatv rows[4];
    UNROLLED for (int k = 0; k < 4; ++k) {
      const intv index = first + k / 2 * plane_step + k % 2 * row_step;
      rows[k] = voxels_at(source, index, size.w, missing) * (1.0f - rest[0]) +
                voxels_at(source, index + 1, size.w, missing) * rest[0];
    }
    const floatv near = rows[0] * (1.0f - rest[1]) + rows[1] * rest[1];
    const floatv far = rows[2] * (1.0f - rest[1]) + rows[3] * rest[1];
    const floatv value = seen ? near * (1.0f - rest[2]) + far * rest[2] : (floatv)missing;
    const floatv scaled = bounded((value - scaling.x) * scaling.y, scaling.z, scaling.w);
    // The first slab writes every voxel, so that the later ones never read what is undefined.
    ALIGNED(float, target + i) = slab.x == 0 ? scaled : here ? scaled : ALIGNED(float, target + i);
  }
}
