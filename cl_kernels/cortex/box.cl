// Going through the mask's strips, while reading and writing images on the layout's box.

// `box` is the box's size and then the number of strips. The images on it begin at `first_plane`.
#define STRIP_ARGUMENTS \
  BLOCK_RANGE, int4 box, int first_strip, __global const ushort4 *restrict strips, int first_plane

INLINE int4 voxel_of(ushort4 strip, int lane) { return (int4)(strip.x + lane, strip.y, strip.z, 0); }

#define IS_INSIDE(strip, lane) (((strip).w >> (lane)&1) != 0)
#define AT(voxel) (index_in(box, voxel) - first_plane * box.x * box.y)

// The neighbours across a voxel's faces, and the 27 voxels around it.
INLINE int4 face_way(int k) { return (int4)(k / 2 == 0, k / 2 == 1, k / 2 == 2, 0) * (k % 2 * 2 - 1); }
INLINE int4 cube_way(int k) { return (int4)(k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1, 0); }

INLINE int squared_length(int4 way) { return way.x * way.x + way.y * way.y + way.z * way.z; }
INLINE float length_mm(int4 way) { return sqrt((float)squared_length(way)) * (1.0f / UNITS_PER_MM); }
