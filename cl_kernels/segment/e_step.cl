// The E-step.

typedef struct {
  Priors priors;
  // These are set for the possible classes alone.
  floatv probability[CLASSES];
  // From the class's flat top, and along it from its centre, in standard deviations.
  floatv distance_squared[CLASSES];
  floatv along[CLASSES];
} Posterior;

#define FOR_EACH_POSSIBLE(i, first, end, posterior) \
  UNROLLED for (int i = first; i < end; ++i) if (posterior->priors.possible[i])

INLINE void place(const floatv* intensity, __constant ClassDensity* density, bool mixed, bool flat,
                  floatv* distance_squared, floatv* along) {
  floatv whitened[CHANNELS];
  UNROLLED for (int i = 0; i < CHANNELS; ++i) {
    whitened[i] = density->whiten[TRIANGLE(i, 0)] * (intensity[0] - density->centre[0]);
    UNROLLED for (int j = 1; j <= i; ++j) {
      whitened[i] += density->whiten[TRIANGLE(i, j)] * (intensity[j] - density->centre[j]);
    }
    if (flat) whitened[i] -= bounded(whitened[i], -density->half_widths[i], density->half_widths[i]);
  }
  *along = whitened[0] * density->direction[0];
  UNROLLED for (int i = 1; i < CHANNELS; ++i)* along += whitened[i] * density->direction[i];
  if (mixed) {
    const floatv nearest = bounded(*along, -density->half_length, density->half_length);
    UNROLLED for (int i = 0; i < CHANNELS; ++i) whitened[i] -= nearest * density->direction[i];
  }
  *distance_squared = squared(whitened[0]);
  UNROLLED for (int i = 1; i < CHANNELS; ++i)* distance_squared += squared(whitened[i]);
}

// `intensity` is corrected for bias. Where `marker` is 0, outside the mask, so is every probability. Without
// `further`, an atlas's main tissues alone are possible.
INLINE void e_step(const floatv* intensity, floatv marker, const MeanField* neighbours,
                   __global const StoredPrior* priors, Site site, __constant Round* model, bool further,
                   Posterior* posterior) {
  floatv within[CHANNELS];
  UNROLLED for (int c = 0; c < CHANNELS; ++c) within[c] =
      bounded(intensity[c], model->low[c], model->high[c]);
  load_priors(priors, site, model, further, &posterior->priors);

  const floatv pull = model->smoothing * neighbours->weight;
  floatv logs[CLASSES];
  floatv largest = -INFINITY;
  FOR_EACH_POSSIBLE(i, 0, CLASSES, posterior) {
    __constant ClassDensity* density = &model->classes[i];
    place(IS_FLAT(i) ? intensity : within, density, i >= COMPONENTS, IS_FLAT(i),
          &posterior->distance_squared[i], &posterior->along[i]);
    const floatv likelihood = density->log_peak - 0.5f * M_LOG2E_F * posterior->distance_squared[i];
    logs[i] =
        with_prior(likelihood - pull * unlikeness(density, neighbours), posterior->priors.of_class[i], model);
    largest = i == 0 ? logs[i] : larger(largest, logs[i]);
  }

  // With the largest taken off, the total is at least 1.
  floatv total = 0.0f;
  FOR_EACH_POSSIBLE(i, 0, CLASSES, posterior) {
    posterior->probability[i] = times_prior(power_of_two(larger(logs[i] - largest, (floatv)LEAST_LOG_ODDS)),
                                            posterior->priors.of_class[i]);
    total += posterior->probability[i];
  }
  const floatv scale = where_inside(marker, 1.0f / total);
  FOR_EACH_POSSIBLE(i, 0, CLASSES, posterior) posterior->probability[i] *= scale;
}

// Deals each pair's probability out to its two components: by the share of the voxel that each has or, with
// `by_main`, by the probability that it is the main one.
INLINE void deal_to_components(const Posterior* posterior, __constant Round* model, bool by_main,
                               floatv* shares) {
  UNROLLED for (int k = 0; k < COMPONENTS; ++k) shares[k] = 0.0f;
  FOR_EACH_POSSIBLE(k, 0, COMPONENTS, posterior) shares[k] = posterior->probability[k];
  FOR_EACH_POSSIBLE(i, COMPONENTS, CLASSES, posterior) {
    floatv second;
    if (by_main) {
      const floatv log_odds = LOGISTIC_SLOPE * M_LOG2E_F * posterior->along[i];
      second = 1.0f / (1.0f + power_of_two(-bounded(log_odds, LEAST_LOG_ODDS, -LEAST_LOG_ODDS)));
    } else {
      second = bounded(posterior->along[i] * model->classes[i].inverse_length + 0.5f, 0.0f, 1.0f);
    }
    second *= posterior->probability[i];
    shares[FIRST(i)] += posterior->probability[i] - second;
    shares[SECOND(i)] += second;
  }
}

// Afterwards the first TISSUES shares are those of whole tissues.
INLINE void add_to_tissues(floatv* shares) {
  UNROLLED for (int k = TISSUES; k < COMPONENTS; ++k) shares[TISSUE_OF(k)] += shares[k];
}
