// Fills the dense buffers.

// A channel in the model's units, from a packed buffer that holds NaN outside the mask.
INLINE floatv model_intensity(__global const float* raw, Site site, int channel, __constant Units* units) {
  const floatv value = ALIGNED(float, raw + packed_index(site, channel, CHANNELS));
  const floatv scaled = (value - units->origin[channel]) * units->inverse_unit[channel];
  return value == value ? bounded(scaled, DARKEST, BRIGHTEST) : (floatv)0.0f;
}

KERNEL void clear(uint first_block, uint end_block, __global float* restrict dense, uint floats) {
  const uint block = first_block + get_group_id(0);
  if (block >= end_block) return;
  const uint end = min(floats, (block + 1) * FLOATS_CLEARED_PER_BLOCK);
  for (uint i = block * FLOATS_CLEARED_PER_BLOCK + get_local_id(0) * LANES; i < end; i += GROUP * LANES) {
    ALIGNED(float, dense + i) = 0.0f;
  }
}

KERNEL void spread(BLOCK_ARGUMENTS, __constant NoiseProbe* probe, __global const float* restrict raw,
                   __global float* restrict image) {
  OPEN_BLOCK(block);
  FOR_EACH_STRIP(strip, block) {
    const Site site = site_at(strips, slab, block, strip);
    UNROLLED for (int c = 0; c < CHANNELS; ++c) {
      ALIGNED(float, image + site.dense + c * map_stride(slab)) =
          model_intensity(raw, site, c, &probe->units);
    }
  }
}
