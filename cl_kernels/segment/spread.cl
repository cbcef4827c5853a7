// Fills the dense buffers.

// A channel in the model's units, from a packed buffer that holds NaN outside the mask.
INLINE floatv model_intensity(__global const float* raw, Site site, int channel, __constant Units* units) {
  const floatv value = ALIGNED(float, raw + packed_index(site, channel, CHANNELS));
  const floatv scaled = (value - units->origin[channel]) * units->inverse_unit[channel];
  return value == value ? bounded(scaled, DARKEST, BRIGHTEST) : (floatv)0.0f;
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
