// Where a work-item's voxels lie, and how a block's sums leave the group. See src/model/layout.hpp.
//
// A packed buffer is [strip][map][voxel]. A dense one is [plane][map][row][x] over the mask's bounding
// box, with an empty border, so that every voxel has its 26 neighbours at fixed offsets.

#define DENSE_MAPS (CHANNELS > STATE_AXES ? CHANNELS : STATE_AXES)
#define QUANTITIES (COMPONENTS * (1 + CHANNELS + CHANNELS * (CHANNELS + 1) / 2))
#define TRIANGLE(row, column) ((row) * ((row) + 1) / 2 + (column))

// The arguments that every pass over the blocks begins with: the first strip and the first plane that are in
// the buffers, and the box's width and rows. The functions below take those four as `slab`.
#define BLOCK_ARGUMENTS                                                    \
  uint first_block, uint end_block, __global const uint4 *restrict blocks, \
      __global const ushort4 *restrict strips, uint first_strip, uint first_plane, uint4 box

typedef struct {
  uint index;
  uint first_strip, end_strip;
  // Of this work-item's first voxel: within the strip, and within the box.
  uint lane, x;
  uint corner;
} Block;

typedef struct {
  uint y, z;
  uint strip_in_slab, lane;
  uint dense;
} Site;

INLINE int row_stride(uint4 slab) { return slab.z; }
INLINE int map_stride(uint4 slab) { return slab.z * (slab.w + 2 * BORDER_ROWS); }
INLINE int plane_stride(uint4 slab) { return map_stride(slab) * DENSE_MAPS; }
INLINE int offset_of(uint4 slab, int dx, int dy, int dz) {
  return dz * plane_stride(slab) + dy * row_stride(slab) + dx;
}

INLINE uint dense_index(uint4 slab, uint x, uint y, uint z) {
  return (z - slab.y + BORDER_PLANES) * plane_stride(slab) + (y + BORDER_ROWS) * row_stride(slab) + x;
}

INLINE uint packed_index(Site site, int map, int maps) {
  return (site.strip_in_slab * maps + map) * STRIP + site.lane;
}

INLINE Block block_at(__global const uint4* blocks, uint index) {
  const uint4 stored = blocks[index];
  Block block;
  block.index = index;
  block.first_strip = stored.x + (uint)get_local_id(0) / ITEMS_PER_STRIP;
  block.end_strip = stored.y;
  block.lane = (uint)get_local_id(0) % ITEMS_PER_STRIP * LANES;
  block.x = stored.z + block.lane;
  block.corner = stored.w;
  return block;
}

INLINE Site site_at(__global const ushort4* strips, uint4 slab, Block block, uint strip) {
  const ushort4 stored = strips[strip];
  Site site;
  site.y = stored.y;
  site.z = stored.z;
  site.strip_in_slab = strip - slab.x;
  site.lane = block.lane;
  site.dense = dense_index(slab, block.x, site.y, site.z);
  return site;
}

// A CPU takes the next block after this one, and its own prefetcher cannot follow a block's short rows.
INLINE void fetch_next_column(__global const float* strip) {
  if (ROWS == 1) PREFETCH(strip + STRIP);
}

// A group has one block. This names it, or returns if it is past the chunk.
#define OPEN_BLOCK(block)                                       \
  if (first_block + get_group_id(0) >= end_block) return;       \
  const uint4 slab = (uint4)(first_strip, first_plane, box.xy); \
  const Block block = block_at(blocks, first_block + get_group_id(0))

#define FOR_EACH_STRIP(strip, block) \
  for (uint strip = block.first_strip; strip < block.end_strip; strip += ROWS)

#define FOR_EACH_OFFSET_IN_PLANE(dx, dy) \
  UNROLLED for (int dy = -1; dy <= 1; ++dy) UNROLLED for (int dx = -1; dx <= 1; ++dx)
#define FOR_EACH_OFFSET(dx, dy, dz) UNROLLED for (int dz = -1; dz <= 1; ++dz) FOR_EACH_OFFSET_IN_PLANE(dx, dy)

#define NEIGHBOUR_KIND(dx, dy, dz) ((dx != 0) + 2 * (dy != 0) + 4 * (dz != 0))
#define AXES_CROSSED(dx, dy, dz) ((dx != 0) + (dy != 0) + (dz != 0))

// Quantities go through local memory this many at a time, in at most 12 KiB.
#define QUANTITIES_AT_ONCE (QUANTITIES * ROWS <= 192 ? QUANTITIES : 192 / ROWS)
#define SCRATCH_FLOATS (ROWS == 1 ? 1 : QUANTITIES_AT_ONCE * ROWS * STRIP)

// Adds up the group's rows, in a fixed order, into block_sums[block][quantity][voxel of the strip].
INLINE void store_block_sums(const floatv* sums, Block block, __local float* scratch,
                             __global float* block_sums) {
  __global float* out = block_sums + block.index * QUANTITIES * STRIP;
#if ROWS == 1
  UNROLLED for (int q = 0; q < QUANTITIES; ++q) ALIGNED(float, out + q * STRIP + block.lane) = sums[q];
#else
  const uint item = get_local_id(0);
  UNROLLED for (int first = 0; first < QUANTITIES; first += QUANTITIES_AT_ONCE) {
    const int count = QUANTITIES - first < QUANTITIES_AT_ONCE ? QUANTITIES - first : QUANTITIES_AT_ONCE;
    if (first > 0) barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int q = 0; q < QUANTITIES_AT_ONCE; ++q) {
      if (q < count) STORE(sums[first + q], scratch + q * ROWS * STRIP + item * LANES);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < (uint)count * STRIP; i += GROUP) {
      float total = 0.0f;
      for (int row = 0; row < ROWS; ++row) total += scratch[(i / STRIP * ROWS + row) * STRIP + i % STRIP];
      out[first * STRIP + i] = total;
    }
  }
#endif
}
