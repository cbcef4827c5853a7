// An image's means in larger cells. src/ops/shrink.hpp states what it computes.

// Along an axis of `voxels`, a cell's edges are whole numbers in units of 1 / `cells` of a voxel.
INLINE int first_voxel(uint cell, uint voxels, uint cells) { return cell * voxels / cells; }
INLINE int end_voxel(uint cell, uint voxels, uint cells) { return ((cell + 1) * voxels - 1) / cells + 1; }

INLINE float share_of_cell(uint voxel, uint cell, uint voxels, uint cells) {
  return (float)(min((cell + 1) * voxels, (voxel + 1) * cells) - max(cell * voxels, voxel * cells)) /
         (float)voxels;
}

INLINE float limited(float value, float4 limits) {
  const float above = value < limits.x ? limits.x : value;
  return value != value ? limits.z : above > limits.y ? limits.y : above;
}

// A block is a stretch of `cells.w` cells of one row. The group first sums the rows of voxels that pass
// through them, and then sums along x. `limits` is the low, high and missing of ops::Limits, and `scaling` an
// offset and a gain.
KERNEL void shrink(BLOCK_RANGE, int4 size, int4 cells, float4 limits, float4 scaling, int source_plane,
                   __global const uchar* restrict source, int target_plane, __global float* restrict target) {
  __local float line[SHRUNK_AT_ONCE];
  OPEN_BLOCK(block);
  const int stretches = (cells.x + cells.w - 1) / cells.w;
  const int row = block / stretches, y = row % cells.y, z = row / cells.y;
  const int first_cell = block % stretches * cells.w, cell_count = min(cells.w, cells.x - first_cell);
  const int left = first_voxel(first_cell, size.x, cells.x);
  const int width = end_voxel(first_cell + cell_count - 1, size.x, cells.x) - left;

  FOR_EACH_IN_GROUP(x, width) line[x] = 0.0f;
  for (int k = first_voxel(z, size.z, cells.z); k < end_voxel(z, size.z, cells.z); ++k) {
    for (int j = first_voxel(y, size.y, cells.y); j < end_voxel(y, size.y, cells.y); ++j) {
      const float weight = share_of_cell(k, z, size.z, cells.z) * share_of_cell(j, y, size.y, cells.y);
      const int first = ((k - source_plane) * size.y + j) * size.x + left;
#define ADD_ROW(type)                                            \
  __global const type* voxels = VOXELS_OF(type, source) + first; \
  FOR_EACH_IN_GROUP(x, width) line[x] += weight * (limited(voxels[x], limits) - scaling.x);
      WITH_STORED_TYPE(size.w, ADD_ROW)
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  FOR_EACH_IN_GROUP(k, cell_count) {
    const int cell = first_cell + k, end = end_voxel(cell, size.x, cells.x);
    float sum = 0.0f;
    NOT_VECTORISED for (int i = first_voxel(cell, size.x, cells.x); i < end; ++i) sum +=
        share_of_cell(i, cell, size.x, cells.x) * line[i - left];
    target[(row - target_plane * cells.y) * cells.x + cell] = sum * scaling.y;
  }
}
