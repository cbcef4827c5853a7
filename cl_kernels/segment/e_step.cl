// The E-step. Class 2k is tissue k, and class 2k + 1 its mixture with the next.

typedef struct {
  floatv probability[CLASSES];
  // From the class's flat top, and along it from its centre, in standard deviations.
  floatv distance_squared[CLASSES];
  floatv along[CLASSES];
} Posterior;

INLINE void place(const floatv* intensity, __constant ClassDensity* density, bool mixed,
                  floatv* distance_squared, floatv* along) {
  floatv whitened[CHANNELS];
  UNROLLED for (int i = 0; i < CHANNELS; ++i) {
    whitened[i] = density->whiten[TRIANGLE(i, 0)] * (intensity[0] - density->centre[0]);
    UNROLLED for (int j = 1; j <= i; ++j) {
      whitened[i] += density->whiten[TRIANGLE(i, j)] * (intensity[j] - density->centre[j]);
    }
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

INLINE void add_log_priors(__global const float* priors, Site site, __constant Round* model, floatv* logs) {
  floatv prior[TISSUES];
  floatv total = 1e-30f;
  UNROLLED for (int k = 0; k < TISSUES; ++k) {
    prior[k] = bounded(ALIGNED(float, priors + packed_index(site, k, TISSUES)), 0.0f, 1e30f);
    total += prior[k];
  }
  const floatv scale = 0.5f / total;
  UNROLLED for (int i = 0; i < CLASSES; ++i) {
    logs[i] += model->prior_weight * log2((prior[i / 2] + prior[(i + 1) / 2]) * scale + model->prior_floor);
  }
}

// `intensity` is corrected for bias. Where `marker` is 0, outside the mask, so is every probability.
INLINE void e_step(const floatv* intensity, floatv marker, MeanField neighbours, __global const float* priors,
                   Site site, __constant Round* model, Posterior* posterior) {
  floatv within[CHANNELS];
  UNROLLED for (int c = 0; c < CHANNELS; ++c) within[c] =
      bounded(intensity[c], model->low[c], model->high[c]);

  const floatv pull = model->smoothing * neighbours.weight;
  floatv logs[CLASSES];
  UNROLLED for (int i = 0; i < CLASSES; ++i) {
    place(within, &model->classes[i], i % 2 == 1, &posterior->distance_squared[i], &posterior->along[i]);
    const floatv likelihood = model->classes[i].log_peak - 0.5f * M_LOG2E_F * posterior->distance_squared[i];
    logs[i] = likelihood - pull * squared(0.5f * i - neighbours.tissue);
  }
#if HAS_PRIORS
  add_log_priors(priors, site, model, logs);
#endif

  // With the largest taken off, the total is at least 1, and the floor keeps products clear of denormals.
  floatv largest = logs[0];
  UNROLLED for (int i = 1; i < CLASSES; ++i) largest = larger(largest, logs[i]);
  UNROLLED for (int i = 0; i < CLASSES; ++i) {
    posterior->probability[i] = power_of_two(larger(logs[i] - largest, (floatv)-40.0f));
  }
  floatv total = posterior->probability[0];
  UNROLLED for (int i = 1; i < CLASSES; ++i) total += posterior->probability[i];
  const floatv scale = where_inside(marker, 1.0f / total);
  UNROLLED for (int i = 0; i < CLASSES; ++i) posterior->probability[i] *= scale;
}

// Deals each mixed class's probability out to its two tissues, with upper_shares[k] of it to tissue k + 1.
INLINE void deal_to_tissues(const Posterior* posterior, const floatv* upper_shares, floatv* shares) {
  UNROLLED for (int k = 0; k < TISSUES; ++k) shares[k] = posterior->probability[2 * k];
  UNROLLED for (int k = 0; k + 1 < TISSUES; ++k) {
    const floatv upper = posterior->probability[2 * k + 1] * upper_shares[k];
    shares[k] += posterior->probability[2 * k + 1] - upper;
    shares[k + 1] += upper;
  }
}

INLINE void expected_fractions(const Posterior* posterior, __constant Round* model, floatv* fractions) {
  floatv upper_shares[TISSUES - 1];
  UNROLLED for (int k = 0; k + 1 < TISSUES; ++k) {
    const floatv position = posterior->along[2 * k + 1] * model->classes[2 * k + 1].inverse_length + 0.5f;
    upper_shares[k] = bounded(position, 0.0f, 1.0f);
  }
  deal_to_tissues(posterior, upper_shares, fractions);
}

INLINE void main_tissue_probabilities(const Posterior* posterior, floatv* probabilities) {
  floatv upper_is_main[TISSUES - 1];
  UNROLLED for (int k = 0; k + 1 < TISSUES; ++k) {
    const floatv log_odds = bounded(1.7f * M_LOG2E_F * posterior->along[2 * k + 1], -40.0f, 40.0f);
    upper_is_main[k] = 1.0f / (1.0f + power_of_two(-log_odds));
  }
  deal_to_tissues(posterior, upper_is_main, probabilities);
}
