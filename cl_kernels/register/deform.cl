// One round of the non-linear registration. A block is a row of the lattice, and lengths are in cells.

typedef struct {
  int first, y, z;
  bool inner;
} Row;

INLINE Row row_of(uint block, int4 size) {
  Row row;
  row.first = block * size.x;
  row.y = block % size.y;
  row.z = block / size.y;
  row.inner = row.y >= REACH && row.y < size.y - REACH && row.z >= REACH && row.z < size.z - REACH;
  return row;
}

INLINE bool is_free(Row row, int x, int4 size) { return row.inner && x >= REACH && x < size.x - REACH; }

// Relaxes the displacements, and compares the fixed image with the moving one under them: their mean, and
// their difference, which is NaN where the fixed one is.
KERNEL void compare_warped(uint first_block, uint end_block, int4 size,
                           __global const float4* restrict composed, __global const float* restrict fixed,
                           __global const float* restrict moving, __global float4* restrict field,
                           __global float2* restrict compared) {
  OPEN_BLOCK(block);
  const Row row = row_of(block, size);
  const int plane = size.x * size.y;
  FOR_EACH_IN_GROUP(x, size.x) {
    const int i = row.first + x;
    float4 shift = composed[i];
    if (is_free(row, x, size)) {
      const float4 around = (composed[i - 1] + composed[i + 1]) +
                            (composed[i - size.x] + composed[i + size.x]) +
                            (composed[i - plane] + composed[i + plane]);
      shift += RELAXATION * (around - 6.0f * shift);
    }
    field[i] = shift;
    const Corner corner = corner_at((float4)((float)x, (float)row.y, (float)row.z, 0.0f) + shift, size);
    const float warped =
        across_face(BETWEEN(face_of(moving, corner, 0), face_of(moving, corner, 1), corner.rest.x), corner);
    const float difference = fixed[i] - warped;
    compared[i] = (float2)(difference == difference ? warped + 0.5f * difference : warped, difference);
  }
}

// The known differences and their count, which once blurred give the local offset between the images.
KERNEL void weigh_differences(uint first_block, uint end_block, int4 size,
                              __global const float2* restrict compared, __global float4* restrict weighed) {
  OPEN_BLOCK(block);
  const Row row = row_of(block, size);
  FOR_EACH_IN_GROUP(x, size.x) {
    const float difference = compared[row.first + x].y;
    const bool counts = is_free(row, x, size) && difference == difference;
    weighed[row.first + x] = counts ? (float4)(difference, 1.0f, 0.0f, 0.0f) : (float4)0.0f;
  }
}

// Both sides of each cell's equation for its step: the force in xyz, and what resists it in w.
KERNEL void find_forces(uint first_block, uint end_block, int4 size, __global const float2* restrict compared,
                        __global const float4* restrict offsets, __global float4* restrict forces) {
  OPEN_BLOCK(block);
  const Row row = row_of(block, size);
  const int plane = size.x * size.y;
  FOR_EACH_IN_GROUP(x, size.x) {
    const int i = row.first + x;
    float4 force = 0.0f;
    if (is_free(row, x, size) && compared[i].y == compared[i].y) {
      const float residual = compared[i].y - offsets[i].x / offsets[i].y;
      const float4 slope =
          0.5f * ((float4)(compared[i + 1].x, compared[i + size.x].x, compared[i + plane].x, 0.0f) -
                  (float4)(compared[i - 1].x, compared[i - size.x].x, compared[i - plane].x, 0.0f));
      force = slope * residual;
      force.w =
          slope.x * slope.x + slope.y * slope.y + slope.z * slope.z + RESIDUAL_DAMPING * residual * residual;
    }
    forces[i] = force;
  }
}

// Along the axis whose cells are `stride` apart. Only the inner rows are blurred, and the rest cleared, so
// that what lies past the end of a row or plane is 0.
KERNEL void blur_axis(uint first_block, uint end_block, int4 size, int stride, float4 weights,
                      __global const float4* restrict from, __global float4* restrict to) {
  OPEN_BLOCK(block);
  const Row row = row_of(block, size);
  FOR_EACH_IN_GROUP(x, size.x) {
    __global const float4* here = from + row.first + x;
    float4 sum = 0.0f;
    if (row.inner) {
      sum = weights.x * here[0] + weights.y * (here[-stride] + here[stride]) +
            weights.z * (here[-2 * stride] + here[2 * stride]) +
            weights.w * (here[-3 * stride] + here[3 * stride]);
    }
    to[row.first + x] = sum;
  }
}

// Each cell takes its step, and goes on from there as the field does.
KERNEL void compose_steps(uint first_block, uint end_block, int4 size, __global const float4* restrict forces,
                          __global const float4* restrict field, __global float4* restrict composed) {
  OPEN_BLOCK(block);
  const Row row = row_of(block, size);
  FOR_EACH_IN_GROUP(x, size.x) {
    const int i = row.first + x;
    if (!is_free(row, x, size)) {
      composed[i] = field[i];
      continue;
    }
    float4 step = forces[i] * (STEP_GAIN / (forces[i].w + LEAST_STRUCTURE));
    step.w = 0.0f;
    const Corner corner = corner_at((float4)((float)x, (float)row.y, (float)row.z, 0.0f) + step, size);
    float4 in_plane[2];
    UNROLLED for (int dz = 0; dz < 2; ++dz) {
      __global const float4* first = field + corner.index + dz * corner.plane;
      const float4 front = BETWEEN(first[0], first[1], corner.rest.x);
      const float4 back = BETWEEN(first[corner.row], first[corner.row + 1], corner.rest.x);
      in_plane[dz] = BETWEEN(front, back, corner.rest.y);
    }
    composed[i] = step + BETWEEN(in_plane[0], in_plane[1], corner.rest.z);
  }
}
