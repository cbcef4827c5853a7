// A subject in the atlas's space. src/stages/standard_space.cpp is the reference. LANES is 1.

// Newton's step towards the place that is displaced by `miss` further.
INLINE float4 newton_step(DISPLACEMENT_ARGUMENTS, float4 guess, float4 miss) {
  float4 x = 0.0f, y = 0.0f, z = 0.0f;
  NOT_VECTORISED for (int side = 0; side < 6; ++side) {
    const float sign = side % 2 * 2 - 1;
    const float4 step = (float4)(side / 2 == 0, side / 2 == 1, side / 2 == 2, 0.0f) * (sign * SLOPE_STEP_MM);
    const float4 rise = displaced(DISPLACEMENT, guess + step) * (sign / (2.0f * SLOPE_STEP_MM));
    x += side / 2 == 0 ? rise : (float4)0.0f;
    y += side / 2 == 1 ? rise : (float4)0.0f;
    z += side / 2 == 2 ? rise : (float4)0.0f;
  }
  const float4 step = (float4)(dot(miss, cross(y, z)), dot(miss, cross(z, x)), dot(miss, cross(x, y)), 0.0f) /
                      dot(x, cross(y, z));
  return dot(step, step) < INFINITY ? step : miss;
}

INLINE float4 source_of(DISPLACEMENT_ARGUMENTS, float4 target, float4 guess) {
  NOT_VECTORISED for (int step = 0; step < MOST_INVERTING_STEPS; ++step) {
    const float4 miss = target - displaced(DISPLACEMENT, guess);
    if (dot(miss, miss) < INVERTED_WITHIN_MM * INVERTED_WITHIN_MM) break;
    const float4 move = step < PLAIN_INVERTING_STEPS ? miss : newton_step(DISPLACEMENT, guess, miss);
    guess += move * min(step < MOST_INVERTING_STEPS / 3 ? 1.0f : 0.5f,
                        LONGEST_INVERTING_STEP_MM / sqrt(dot(move, move)));
  }
  return guess;
}

// `shifts` gets, for each voxel of the atlas, the way to the same place in the subject.
KERNEL void invert_displacement(BLOCK_RANGE, int4 size, float16 to_world, float16 to_subject,
                                DISPLACEMENT_ARGUMENTS, int first_plane, __global float* restrict shifts) {
  OPEN_BLOCK(block);
  const int end_row = min((block + 1) * ROWS_PER_BLOCK, size.y * size.z);
  FOR_EACH_IN_ROWS(run, row, block * ROWS_PER_BLOCK, end_row,
                   (size.x + INVERTED_IN_A_ROW - 1) / INVERTED_IN_A_ROW) {
    float4 back = 0.0f, change = 0.0f;
    for (int x = run * INVERTED_IN_A_ROW; x < min((run + 1) * INVERTED_IN_A_ROW, size.x); ++x) {
      const float4 target = times_rows(to_world, (float4)(x, row % size.y, row / size.y, 0.0f));
      const float4 source = source_of(DISPLACEMENT, target, target + back + change);
      if (x > run * INVERTED_IN_A_ROW) change = source - target - back;
      back = source - target;
      const float4 shift = times_rows(to_subject, source) - target;
      FOR_XYZ(a) shifts[((row - first_plane * size.y) * size.x + x) * 3 + a] = AXIS(shift, a);
    }
  }
}

INLINE float4 shift_at(__global const float* voxel) { return (float4)(voxel[0], voxel[1], voxel[2], 0.0f); }

// The subject's volume for each of the atlas's, from where the neighbours of a voxel lie in the subject.
INLINE float shrinkage_at(__global const float* shift, int4 size, int4 voxel, float spacing_mm) {
  float4 slopes[3];
  FOR_XYZ(a) {
    const int stride = 3 * (a == 0 ? 1 : a == 1 ? size.x : size.x * size.y);
    const int behind = AXIS(voxel, a) > 0, ahead = AXIS(voxel, a) + 1 < AXIS(size, a);
    slopes[a] = (float4)(a == 0, a == 1, a == 2, 0.0f) +
                (shift_at(shift + ahead * stride) - shift_at(shift - behind * stride)) /
                    ((behind + ahead) * spacing_mm);
  }
  return bounded(dot(slopes[0], cross(slopes[1], slopes[2])), 0.0f, MOST_SHRINKAGE);
}

// `warped` gets three sums of fractions, and the bits of the shrinkage. The sums are of integers, so slabs of
// strips can add theirs in turn: `slab` is the strips of this launch. `grid` is the subject's size, and
// `first` and `box` are as in a SampleRule.
KERNEL void warp_fractions(BLOCK_RANGE, int4 size, float16 to_world, float16 to_voxel, int4 grid, int4 first,
                           int4 box, int4 slab, __global const int* restrict strip_at, int first_strip,
                           __global const ushort* restrict fractions, int first_plane,
                           __global const float* restrict shifts, __global uint4* restrict warped) {
  OPEN_BLOCK(block);
  FOR_EACH_IN_ROWS(x, row, block * ROWS_PER_BLOCK, min((block + 1) * ROWS_PER_BLOCK, size.y * size.z),
                   size.x) {
    const int i = (row - first_plane * size.y) * size.x + x;
    const int4 voxel = (int4)(x, row % size.y, row / size.y, 0);
    uint4 sums = slab.x > 0
                     ? warped[i]
                     : (uint4)(0, 0, 0, as_uint(shrinkage_at(shifts + 3 * i, size, voxel, to_world.s0)));
    const float4 place =
        times_rows(to_voxel, times_rows(to_world, convert_float4(voxel)) + shift_at(shifts + 3 * i));
    const int4 seen = (place >= -0.5f) & (place < convert_float4(grid) - 0.5f);
    Around around;
    find_around(grid, place, &around);
    NOT_VECTORISED for (int corner = 0; corner < 8 && (seen.x & seen.y & seen.z) != 0; ++corner) {
      const int4 high = (int4)(corner & 1, corner >> 1 & 1, corner >> 2, 0),
                 at = around.lowest + high - first;
      if (!lies_in(box * (int4)(STRIP, 1, 1, 1), at)) continue;
      const int strip = strip_at[(at.z * box.y + at.y) * box.x + at.x / STRIP];
      if (strip < slab.x || strip >= slab.y) continue;
      const float4 weights = high != 0 ? around.rest : 1.0f - around.rest;
      __global const ushort* shares = fractions + (strip - first_strip) * 3 * STRIP + at.x % STRIP;
      sums += (uint4)((uint)shares[0], (uint)shares[STRIP], (uint)shares[2 * STRIP], 0U) *
              (uint)(weights.x * weights.y * weights.z * WHOLE_CORNER);
    }
    warped[i] = sums;
  }
}
