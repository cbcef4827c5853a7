// Reading images at single places. A place is a float4 whose last coordinate is not used.

INLINE float4 mapped(__constant GridMap* map, float4 place) {
  const float4 point = (float4)(place.xyz, 1.0f);
  return (float4)(dot(vload4(0, map->rows), point), dot(vload4(1, map->rows), point),
                  dot(vload4(2, map->rows), point), 0.0f);
}

INLINE float4 times_rows(float16 rows, float4 place) {
  const float4 point = (float4)(place.xyz, 1.0f);
  return (float4)(dot(rows.s0123, point), dot(rows.s4567, point), dot(rows.s89ab, point), 0.0f);
}

#define FOUR_OF(three) ((int4)((three)[0], (three)[1], (three)[2], 1))

INLINE int index_in(int4 size, int4 voxel) { return (voxel.z * size.y + voxel.y) * size.x + voxel.x; }

INLINE bool lies_in(int4 size, int4 voxel) {
  return ((uint)voxel.x < (uint)size.x) & ((uint)voxel.y < (uint)size.y) & ((uint)voxel.z < (uint)size.z);
}

INLINE float4 within_grid(int4 size, float4 place) {
  const float4 last = convert_float4(size - 1), above = place > 0.0f ? place : (float4)0.0f;
  return above < last ? above : last;
}

// The eight voxels around a place: the lowest, the steps to its neighbours, and the way from it. Beyond the
// grid its faces go on.
typedef struct {
  int4 lowest, step;
  float4 rest;
} Around;

INLINE void find_around(int4 size, float4 place, Around* around) {
  const float4 within = within_grid(size, place);
  // Oclgrind 21.10 misreads the max() of a vector and a scalar.
  around->lowest = max(min(convert_int4(within), size - 2), (int4)0);
  around->step = size > 1 ? (int4)(1, size.x, size.x * size.y, 0) : (int4)0;
  around->rest = within - convert_float4(around->lowest);
}

// Runs what follows for each of them, with its `index` and its `weight`.
#define FOR_EACH_AROUND(around, size, index, weight, statement)                          \
  UNROLLED for (int corner = 0; corner < 8; ++corner) {                                  \
    const int index = index_in(size, around.lowest) + (corner & 1) * around.step.x +     \
                      (corner >> 1 & 1) * around.step.y + (corner >> 2) * around.step.z; \
    const float weight = ((corner & 1) != 0 ? around.rest.x : 1.0f - around.rest.x) *    \
                         ((corner & 2) != 0 ? around.rest.y : 1.0f - around.rest.y) *    \
                         ((corner & 4) != 0 ? around.rest.z : 1.0f - around.rest.z);     \
    statement;                                                                           \
  }

INLINE float interpolated(__global const float* image, __constant GridMap* map, float4 place) {
  const int4 size = FOUR_OF(map->size);
  Around around;
  find_around(size, mapped(map, place), &around);
  float sum = 0.0f;
  FOR_EACH_AROUND(around, size, index, weight, sum += weight * image[index])
  return sum;
}

// Both places are in mm. The displacement is not empty.
INLINE float4 displaced(DISPLACEMENT_ARGUMENTS, float4 place) {
  const float4 in_part = (place - lattices.s89ab) * lattices.sb;
  const int4 inside = in_part == within_grid(convert_int4(lattices.scdef), in_part);
  const bool is_in_part = (inside.x & inside.y & inside.z) != 0;
  __global const short4* shifts = (__global const short4*)(is_in_part ? part_shifts : whole_shifts);
  const int4 size = convert_int4(is_in_part ? lattices.scdef : lattices.s4567);
  Around around;
  find_around(size, is_in_part ? in_part : (place - lattices.s0123) * lattices.s3, &around);
  float4 steps = 0.0f;
  FOR_EACH_AROUND(around, size, index, weight, steps += weight * convert_float4(shifts[index]))
  return place + steps * (1.0f / STEPS_PER_MM);
}

// The block's strips, counting from the first that is in the buffers.
#define OPEN_STRIPS(begin, end, count)                      \
  OPEN_BLOCK(block);                                        \
  const int begin = block * STRIPS_PER_BLOCK - first_strip; \
  const int end = min((block + 1) * STRIPS_PER_BLOCK, count) - first_strip
