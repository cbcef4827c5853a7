// Reading a volume between its cells.
//
// GROUP   work-items that share a block

#define INLINE __attribute__((always_inline))
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define UNROLLED _Pragma("unroll")

// A group has one block. This names it, or returns if it is past the chunk.
#define OPEN_BLOCK(block)                           \
  const uint block = first_block + get_group_id(0); \
  if (block >= end_block) return
#define FOR_EACH_IN_GROUP(i, count) for (int i = get_local_id(0); i < (count); i += GROUP)

// Plain selects: on a CPU the built-in functions pay for their handling of NaN.
INLINE float4 within(float4 value, float4 high) {
  value = value > 0.0f ? value : (float4)0.0f;
  return value < high ? value : high;
}

// The lowest of the eight cells around a place, and the way from it. Each axis has at least two cells.
typedef struct {
  int index, row, plane;
  float4 rest;
} Corner;

INLINE Corner corner_at(float4 place, int4 size) {
  const float4 last = convert_float4(size - 1);
  const int4 cell = convert_int4(within(place, last - 1.0f));
  Corner corner;
  corner.row = size.x;
  corner.plane = size.x * size.y;
  corner.index = cell.z * corner.plane + cell.y * corner.row + cell.x;
  corner.rest = within(place, last) - convert_float4(cell);
  return corner;
}

#define BETWEEN(a, b, share) ((a) + ((b) - (a)) * (share))

// The four cells in the corner's plane of x, or in the next.
INLINE float4 face_of(__global const float* volume, Corner corner, int dx) {
  __global const float* first = volume + corner.index + dx;
  return (float4)(first[0], first[corner.row], first[corner.plane], first[corner.plane + corner.row]);
}

INLINE float across_face(float4 face, Corner corner) {
  const float2 along_y = BETWEEN(face.even, face.odd, corner.rest.y);
  return BETWEEN(along_y.x, along_y.y, corner.rest.z);
}
