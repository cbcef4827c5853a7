// The two passes that fuse the bias correction, the MRF, the E-step and the M-step's sums.

#define ROUND_ARGUMENTS                                                                     \
  BLOCK_ARGUMENTS, __constant Round *model, __global const float8 *restrict rows,           \
      __global const float *restrict filtered, __global const StoredPrior *restrict priors, \
      __global const float *restrict state, TEXTURE texture, __global float *restrict block_sums

// Returns a value that is positive in the mask and 0 outside.
INLINE floatv load_corrected(__global const float* filtered, __global const float8* rows, uint4 slab,
                             Site site, floatv x, floatv* correction, floatv* intensity) {
  UNROLLED for (int c = 0; c < CHANNELS; ++c) {
    correction[c] = inverse_field(rows[(site.z * slab.w + site.y) * CHANNELS + c], x);
    intensity[c] = ALIGNED(float, filtered + packed_index(site, c, CHANNELS)) * correction[c];
  }
  return intensity[0];
}

// For Cayman, LLVM would load every class's parameters before the loop over strips, and then hang for lack of
// registers. So there their address seems to change with the strip.
INLINE __constant Round* read_anew(__constant Round* model, uint strip) {
#ifdef __R600__
  model += strip >> 31;
#endif
  return model;
}

INLINE void update_strip(const floatv* intensity, const MeanField* neighbours,
                         __global const StoredPrior* priors, Site site, __constant Round* model, bool further,
                         States states, __global float* new_state, floatv* sums) {
  const floatv marker = intensity[0];
  Posterior posterior;
  floatv fractions[COMPONENTS];
  e_step(intensity, marker, neighbours, priors, site, model, further, &posterior);
  deal_to_components(&posterior, model, false, fractions);
  add_to_tissues(fractions);
  FOR_EACH_AXIS(a) {
    ALIGNED(float, new_state + site.dense + a * map_stride(states.slab)) =
        where_inside(marker, next_state(fractions, states, a, model));
  }
  add_moments(intensity, &posterior, neighbours, model, sums);
}

// A strip is one long chain of operations. Cut in two, the chains of several fit a CPU's window together.
#define STRIPS_AT_ONCE (GROUP == 1 ? 16 : 1)

KERNEL void sweep(ROUND_ARGUMENTS, __global float* restrict new_state) {
  __local float scratch[SCRATCH_FLOATS];
  __local float tile[TILE_FLOATS];
  OPEN_BLOCK(block);
  load_tile(state, strips, slab, block, tile);
  const floatv x = x_coordinate(block.x, &model->units);
  floatv sums[QUANTITIES];
  UNROLLED for (int q = 0; q < QUANTITIES; ++q) sums[q] = 0.0f;

  // LLVM turns a comparison with UINT_MAX / thinning into an intrinsic that Oclgrind lacks.
  const bool visited = mul_hi(block.index * GOLDEN_TURN, (uint)model->thinning) == 0;
  for (uint first = block.first_strip; first < block.end_strip; first += STRIPS_AT_ONCE * ROWS) {
    model = read_anew(model, first);
    const int count = min((uint)STRIPS_AT_ONCE, block.end_strip - first);
    Site sites[STRIPS_AT_ONCE];
    floatv intensities[STRIPS_AT_ONCE][CHANNELS];
    MeanField neighbours[STRIPS_AT_ONCE];
    for (int k = 0; k < STRIPS_AT_ONCE && k < count; ++k) {
      const Site site = sites[k] = site_at(strips, slab, block, first + k);
      if (!visited) {
        FOR_EACH_AXIS(a) ALIGNED(float, new_state + site.dense + a * map_stride(slab)) = 0.0f;
        continue;
      }
      fetch_next_column(state + site.dense + plane_stride(slab));
      fetch_next_column(state + site.dense + STRIP);
      fetch_next_column(new_state + site.dense);
      floatv correction[CHANNELS];
      load_corrected(filtered, rows, slab, site, x, correction, intensities[k]);
      mean_field(states_around(state, tile, slab, block, site), texture, model, &neighbours[k]);
    }
    for (int k = 0; k < STRIPS_AT_ONCE && k < count && visited; ++k) {
      const States states = states_around(state, tile, slab, block, sites[k]);
#if PRIORS == ATLAS_PRIORS
      // Most voxels can be the main tissues alone, and code that knows it is quicker.
      if (!has_further_classes(priors, sites[k]))
        update_strip(intensities[k], &neighbours[k], priors, sites[k], model, false, states, new_state, sums);
      else
#endif
        update_strip(intensities[k], &neighbours[k], priors, sites[k], model, true, states, new_state, sums);
    }
  }
  store_block_sums(sums, block, scratch, block_sums);
}

// Rounds the running total, so that the stored shares sum to a whole. Returns 1 + the index of the largest,
// or 0 outside the mask.
INLINE intv store_shares(const floatv* shares, floatv marker, Site site, __global ushort* map) {
  floatv total = 0.0f;
  intv stored = 0, largest = 0, label = 0;
  UNROLLED for (int k = 0; k < TISSUES; ++k) {
    total = k + 1 < TISSUES ? total + shares[k] : where_inside(marker, 1.0f);
    const intv share = VECTOR(convert_int)(total * WHOLE_SHARE + 0.5f) - stored;
    ALIGNED(ushort, map + packed_index(site, k, TISSUES)) = VECTOR(convert_ushort)(share);
    stored += share;
    label = share > largest ? (intv)(k + 1) : label;
    largest = share > largest ? share : largest;
  }
  return label;
}

KERNEL void classify(ROUND_ARGUMENTS, __global const float* restrict raw, __global uchar* restrict labels,
                     __global ushort* restrict fractions, uint keep_posteriors,
                     __global ushort* restrict posteriors, __global uchar* restrict parts) {
  __local float scratch[SCRATCH_FLOATS];
  __local float tile[TILE_FLOATS];
  OPEN_BLOCK(block);
  load_tile(state, strips, slab, block, tile);
  const floatv x = x_coordinate(block.x, &model->units);
  floatv sums[QUANTITIES];
  UNROLLED for (int q = 0; q < QUANTITIES; ++q) sums[q] = 0.0f;

  FOR_EACH_STRIP(strip, block) {
    const Site site = site_at(strips, slab, block, strip);
    model = read_anew(model, strip);
    floatv correction[CHANNELS], intensity[CHANNELS], shares[COMPONENTS];
    const floatv marker = load_corrected(filtered, rows, slab, site, x, correction, intensity);
    MeanField neighbours;
    mean_field(states_around(state, tile, slab, block, site), texture, model, &neighbours);
    Posterior posterior;
    e_step(intensity, marker, &neighbours, priors, site, model, true, &posterior);

    deal_to_components(&posterior, model, false, shares);
    UNROLLED for (int k = 0; k < PARTS; ++k) {
      ALIGNED(uchar, parts + packed_index(site, k, PARTS)) =
          VECTOR(convert_uchar)(VECTOR(convert_int)(shares[TISSUES + k] * WHOLE_PART + 0.5f));
    }
    add_to_tissues(shares);
    const intv label = store_shares(shares, marker, site, fractions);
    ALIGNED(uchar, labels + packed_index(site, 0, 1)) = VECTOR(convert_uchar)(label);
    if (keep_posteriors) {
      deal_to_components(&posterior, model, true, shares);
      add_to_tissues(shares);
      store_shares(shares, marker, site, posteriors);
    }

    UNROLLED for (int c = 0; c < CHANNELS; ++c) {
      intensity[c] = model_intensity(raw, site, c, &model->units) * correction[c];
    }
    add_moments(intensity, &posterior, &neighbours, model, sums);
  }
  store_block_sums(sums, block, scratch, block_sums);
}
