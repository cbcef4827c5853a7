// Measures the noise, and filters it out.

INLINE floatv curvature_at(__global const float* image, uint4 slab, __constant NoiseProbe* probe) {
  const floatv here = FLOATS_AT(image);
  floatv sum = 0.0f;
  FOR_EACH_OFFSET(dx, dy, dz) {
    if (AXES_CROSSED(dx, dy, dz) != 1) continue;
    const floatv there = FLOATS_AT(image + offset_of(slab, dx, dy, dz));
    sum += probe->face_weights[NEIGHBOUR_KIND(dx, dy, dz)] * where_inside(there, there - here);
  }
  return where_inside(here, sum);
}

INLINE float noise_tap(int offset, int reach) {
  return reach == 0 ? (float)(offset == 0) : offset == 0 ? -0.81649658f : 0.40824829f;
}

// Adds the voxel's weight to sums[0], and its weighted squared response to sums[1].
INLINE void sample_noise(__global const float* image, uint4 slab, __constant NoiseProbe* probe, int channel,
                         floatv* sums) {
  const int rx = probe->reach[0], ry = probe->reach[1], rz = probe->reach[2];
  const floatv here = FLOATS_AT(image);
  floatv response = 0.0f, lowest = here, highest = here;
  FOR_EACH_OFFSET(dx, dy, dz) {
    const floatv value = FLOATS_AT(image + offset_of(slab, dx * rx, dy * ry, dz * rz));
    // The taps sum to 0, so taking `here` off changes nothing but the rounding.
    response += noise_tap(dx, rx) * noise_tap(dy, ry) * noise_tap(dz, rz) * (value - here);
    lowest = smaller(lowest, value);
    highest = larger(highest, value);
  }
  floatv gradient_squared = 0.0f;
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    const int step = offset_of(slab, (axis == 0) * rx, (axis == 1) * ry, (axis == 2) * rz);
    gradient_squared += squared(FLOATS_AT(image + step) - FLOATS_AT(image - step));
  }
  const floatv flatness = 1.0f / squared(1.0f + gradient_squared * probe->edge_sensitivity[channel]);
  const floatv weight =
      where_inside(smaller(smaller(lowest, highest - lowest), BEYOND_TISSUE - highest), flatness);
  sums[0] += weight;
  sums[1] += weight * squared(response);
}

KERNEL void probe_noise(BLOCK_ARGUMENTS, __constant NoiseProbe* probe, __global const float* restrict image,
                        __global float* restrict curvature, __global float* restrict block_sums) {
  __local float scratch[SCRATCH_FLOATS];
  OPEN_BLOCK(block);
  floatv sums[QUANTITIES];
  UNROLLED for (int q = 0; q < QUANTITIES; ++q) sums[q] = 0.0f;
  FOR_EACH_STRIP(strip, block) {
    const Site site = site_at(strips, slab, block, strip);
    UNROLLED for (int c = 0; c < CHANNELS; ++c) {
      const uint at = site.dense + c * map_stride(slab);
      ALIGNED(float, curvature + at) = curvature_at(image + at, slab, probe);
      sample_noise(image + at, slab, probe, c, sums + 2 * c);
    }
  }
  store_block_sums(sums, block, scratch, block_sums);
}

// Unrolled over all three planes, four channels need more registers than Cayman has.
#if CHANNELS < 4
#define FOR_EACH_FILTER_PLANE(dz) UNROLLED for (int dz = -1; dz <= 1; ++dz)
#else
#define FOR_EACH_FILTER_PLANE(dz) _Pragma("unroll 1") for (int dz = -1; dz <= 1; ++dz)
#endif

KERNEL void filter_noise(BLOCK_ARGUMENTS, __constant NoiseFilter* filter,
                         __global const float* restrict image, __global const float* restrict curvature,
                         __global float* restrict filtered) {
  OPEN_BLOCK(block);
  FOR_EACH_STRIP(strip, block) {
    const Site site = site_at(strips, slab, block, strip);
    floatv sum[CHANNELS], smoothed_here[CHANNELS];
    floatv total = 1.0f;
    UNROLLED for (int c = 0; c < CHANNELS; ++c) {
      const uint at = site.dense + c * map_stride(slab);
      sum[c] = FLOATS_AT(image + at);
      smoothed_here[c] = sum[c] + 0.5f * FLOATS_AT(curvature + at);
    }
    const floatv marker = sum[0];

    FOR_EACH_FILTER_PLANE(dz) FOR_EACH_OFFSET_IN_PLANE(dx, dy) {
      if (AXES_CROSSED(dx, dy, dz) == 0) continue;
      const uint there = site.dense + offset_of(slab, dx, dy, dz);
      floatv sharpened[CHANNELS];
      floatv difference = 0.0f;
      UNROLLED for (int c = 0; c < CHANNELS; ++c) {
        const floatv value = FLOATS_AT(image + (there + c * map_stride(slab)));
        const floatv bend = FLOATS_AT(curvature + (there + c * map_stride(slab)));
        difference += squared(value + 0.5f * bend - smoothed_here[c]) * filter->sensitivity[c];
        sharpened[c] = value - bend;
      }
      const floatv likeness = where_inside(FLOATS_AT(image + there), squared(biweight(difference)));
      const floatv weight = filter->weights[NEIGHBOUR_KIND(dx, dy, dz)] * likeness;
      total += weight;
      UNROLLED for (int c = 0; c < CHANNELS; ++c) sum[c] += weight * sharpened[c];
    }

    UNROLLED for (int c = 0; c < CHANNELS; ++c) {
      ALIGNED(float, filtered + packed_index(site, c, CHANNELS)) =
          where_inside(marker, larger(sum[c] / total, (floatv)DARKEST));
    }
  }
}
