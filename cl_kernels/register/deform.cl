// The non-linear registration. Lengths are in cells, and `size.w` is their number. A work-item's cells follow
// each other in memory, across the ends of rows.

#define CELLS_AHEAD 48

#define FOR_EACH_OF_BLOCK(i, block, count) \
  FOR_EACH_VECTOR(i, block* ITEMS_PER_BLOCK, min((block + 1) * ITEMS_PER_BLOCK, count))

INLINE int stride_of(int4 size, int axis) { return axis == 0 ? 1 : size.x * (axis == 1 ? 1 : size.y); }

INLINE void find_cells(int first, int4 size, floatv* cell) {
  const floatv index = (float)first + LOAD(lane_numbers);
  const floatv row = whole_part((index + 0.5f) * (1.0f / size.x));
  cell[2] = whole_part((row + 0.5f) * (1.0f / size.y));
  cell[1] = row - cell[2] * (float)size.y;
  cell[0] = index - row * (float)size.x;
}

// If so, their neighbours within REACH lie in the map.
INLINE bool may_be_free(int first, int4 size) {
  const int first_free = REACH * (1 + size.x + size.x * size.y);
  return first + LANES > first_free && first < size.w - first_free;
}

INLINE floatv blurred(__global const float* here, int stride, float4 weights) {
  return weights.x * FLOATS_AT(here) + weights.y * (FLOATS_AT(here - stride) + FLOATS_AT(here + stride)) +
         weights.z * (FLOATS_AT(here - 2 * stride) + FLOATS_AT(here + 2 * stride)) +
         weights.w * (FLOATS_AT(here - 3 * stride) + FLOATS_AT(here + 3 * stride));
}

// `lattice` is the first cell in mm, and the cells' size.
KERNEL void start_field(BLOCK_RANGE, int4 size, __global float* memory, __global const float* restrict fixed,
                        float4 lattice, DISPLACEMENT_ARGUMENTS) {
  OPEN_BLOCK(block);
  FOR_EACH_OF_BLOCK(i, block, size.w) {
    floatv place[3], shift[3];
    find_cells(i, size, place);
    FOR_XYZ(a) place[a] = place[a] * lattice.w + AXIS(lattice, a);
    find_shift(DISPLACEMENT, place, shift);
    // The copy can be read in whole vectors past its end.
    FOR_EACH_LANE(lane) memory[FIXED + i + lane] = fixed[min(i + lane, size.w - 1)];
    FOR_XYZ(a) STORE(shift[a] * (1.0f / lattice.w), memory + FIELD_A + MAP(a) + i);
    UNROLLED for (int k = 0; k < 4; ++k) {
      STORE((floatv)0.0f, memory + FORCES + MAP(k) + i);
      STORE((floatv)0.0f, memory + HALF_BLURRED + MAP(k) + i);
    }
  }
}

// A cell takes its step and goes on from there as the field does, and the field relaxes.
INLINE void find_changes(__global const float* forces, __global const float* field, int4 size, float4 window,
                         floatv* change) {
  const int plane = stride_of(size, 2);
  // There are more streams than a CPU follows by itself.
  UNROLLED for (int dz = -REACH; dz <= REACH; ++dz) {
    UNROLLED for (int k = 0; k < 4; ++k) PREFETCH(forces + MAP(k) + dz * plane + CELLS_AHEAD);
    FOR_XYZ(c) if (dz * dz <= 1) PREFETCH(field + MAP(c) + dz * plane + size.x + CELLS_AHEAD);
  }
  const floatv gain = STEP_GAIN / (blurred(forces + MAP(3), plane, window) + LEAST_STRUCTURE);
  FOR_XYZ(a) change[a] = gain * blurred(forces + MAP(a), plane, window);
  floatv ahead[3], behind[3];
  FOR_XYZ(a) {
    const floatv half_step = 0.5f * change[a];
    const floatv relaxation = smaller(RELAXATION + larger(half_step, -half_step), (floatv)MOST_RELAXATION);
    ahead[a] = relaxation + half_step;
    behind[a] = relaxation - half_step;
  }
  FOR_XYZ(c) {
    __global const float* here = field + MAP(c);
    FOR_XYZ(a) {
      change[c] += ahead[a] * (FLOATS_AT(here + stride_of(size, a)) - FLOATS_AT(here)) +
                   behind[a] * (FLOATS_AT(here - stride_of(size, a)) - FLOATS_AT(here));
    }
  }
}

// Moves the field on, and compares the fixed image with the moving one under it: their mean, and their
// difference, which is NaN where the fixed one is and where a cell is not free.
KERNEL void advance_field(BLOCK_RANGE, int4 size, __global float* memory,
                          __global const float* restrict moving, int field, float4 window) {
  OPEN_BLOCK(block);
  FOR_EACH_OF_BLOCK(i, block, size.w) {
    floatv place[3], change[3], is_free = 1.0f;
    find_cells(i, size, place);
    FOR_XYZ(a) {
      is_free = place[a] == bounded(place[a], REACH, AXIS(size, a) - 1 - REACH) ? is_free : (floatv)0.0f;
      change[a] = 0.0f;
    }
    if (may_be_free(i, size)) find_changes(memory + FORCES + i, memory + field + i, size, window, change);
    FOR_XYZ(a) {
      const floatv shift =
          FLOATS_AT(memory + field + MAP(a) + i) + (is_free > 0.0f ? change[a] : (floatv)0.0f);
      STORE(shift, memory + (FIELD_A + FIELD_B - field) + MAP(a) + i);
    }
    STORE(is_free > 0.0f ? (floatv)0.0f : (floatv)NAN, memory + DIFFERENCES + i);
  }
  // In a loop of its own, so that a CPU can work on several vectors at once.
  FOR_EACH_OF_BLOCK(i, block, size.w) {
    floatv place[3];
    find_cells(i, size, place);
    FOR_XYZ(a) place[a] += FLOATS_AT(memory + (FIELD_A + FIELD_B - field) + MAP(a) + i);
    Corner corner;
    find_corner_in(place, size, &corner);
    floatv around[8];
    read_around(moving, size, corner.index, around);
    const floatv warped = between_eight(around, corner.rest);
    const floatv difference = FLOATS_AT(memory + FIXED + i) - warped;
    STORE(difference == difference ? warped + 0.5f * difference : warped, memory + MEANS + i);
    STORE(difference + FLOATS_AT(memory + DIFFERENCES + i), memory + DIFFERENCES + i);
  }
}

// Of the plane that is the group's block. Cells that are not free hold 0, so a blur may run across rows.
#define FOR_EACH_IN_FREE_ROWS(i, block, size) \
  FOR_EACH_VECTOR(i, (block * size.y + REACH) * size.x, ((block + 1) * size.y - REACH) * size.x)

INLINE void blur_forces_in_plane(int block, int4 size, int maps, float4 window, __global float* memory) {
  UNROLLED for (int axis = 0; axis < 2; ++axis) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    __global const float* from = memory + (axis == 0 ? FORCES : HALF_BLURRED);
    __global float* to = memory + (axis == 0 ? HALF_BLURRED : FORCES);
    FOR_EACH_IN_FREE_ROWS(i, block, size) {
      for (int k = 0; k < maps; ++k)
        STORE(blurred(from + MAP(k) + i, stride_of(size, axis), window), to + MAP(k) + i);
    }
  }
}

// The known differences and their count, blurred within a free plane.
KERNEL void pool_differences(BLOCK_RANGE, int4 size, __global float* memory, float4 window) {
  OPEN_BLOCK(block);
  FOR_EACH_IN_FREE_ROWS(i, block, size) {
    const floatv difference = FLOATS_AT(memory + DIFFERENCES + i);
    STORE(difference == difference ? difference : (floatv)0.0f, memory + FORCES + i);
    STORE(difference == difference ? (floatv)1.0f : (floatv)0.0f, memory + FORCES + MAP(1) + i);
  }
  blur_forces_in_plane(block, size, 2, window, memory);
}

// Ends that blur, which gives the local offset between the images.
KERNEL void find_offsets(BLOCK_RANGE, int4 size, __global float* memory, float4 window) {
  OPEN_BLOCK(block);
  const int plane = stride_of(size, 2);
  FOR_EACH_IN_FREE_ROWS(i, block, size) {
    __global const float* pooled = memory + FORCES + i;
    STORE(blurred(pooled, plane, window) / blurred(pooled + MAP(1), plane, window), memory + OFFSETS + i);
  }
}

// Both sides of each cell's equation for its step, blurred within a free plane: three maps of the force, and
// one of what resists it.
KERNEL void pool_forces(BLOCK_RANGE, int4 size, __global float* memory, float4 window) {
  OPEN_BLOCK(block);
  FOR_EACH_IN_FREE_ROWS(i, block, size) {
    const floatv residual = FLOATS_AT(memory + DIFFERENCES + i) - FLOATS_AT(memory + OFFSETS + i);
    floatv resistance = RESIDUAL_DAMPING * squared(residual);
    FOR_XYZ(a) {
      __global const float* mean = memory + MEANS + i;
      const floatv slope =
          0.5f * (FLOATS_AT(mean + stride_of(size, a)) - FLOATS_AT(mean - stride_of(size, a)));
      resistance += squared(slope);
      STORE(residual == residual ? slope * residual : (floatv)0.0f, memory + FORCES + MAP(a) + i);
    }
    STORE(residual == residual ? resistance : (floatv)0.0f, memory + FORCES + MAP(3) + i);
  }
  blur_forces_in_plane(block, size, 4, window, memory);
}

KERNEL void store_field(BLOCK_RANGE, int4 size, __global const float* memory, int field, float cell_mm,
                        __global short4* restrict shifts, __global float* restrict warped) {
  OPEN_BLOCK(block);
  FOR_EACH_IN_GROUP(k, min(ITEMS_PER_BLOCK, size.w - block * ITEMS_PER_BLOCK)) {
    const int i = block * ITEMS_PER_BLOCK + k;
    __global const float* shift = memory + field + i;
    const float4 steps = (float4)(shift[MAP(0)], shift[MAP(1)], shift[MAP(2)], 0.0f) * cell_mm * STEPS_PER_MM;
    // Made positive, so that cutting off rounds to the nearest.
    const int4 rounded = convert_int4(clamp(steps, -32767.0f, 32767.0f) + 32768.5f) - 32768;
    shifts[i] = convert_short4(rounded);
    warped[i] = memory[MEANS + i] - 0.5f * memory[DIFFERENCES + i];
  }
}
