// The M-step's sums, in the order of src/model/sums.hpp. The host turns them into parameters.

INLINE void add_moments(const floatv* intensity, const Posterior* posterior, MeanField neighbours,
                        __constant Round* model, floatv* sums) {
  UNROLLED for (int k = 0; k < TISSUES; ++k) {
    floatv* of_tissue = sums + k * (QUANTITIES / TISSUES);
    const floatv typical = biweight(posterior->distance_squared[2 * k] * model->inverse_outlier_distance);
    const floatv interior = biweight(squared((float)k - neighbours.tissue) * model->interior);
    const floatv weight = posterior->probability[2 * k] * typical * interior;
    of_tissue[0] += weight;
    floatv residual[CHANNELS];
    UNROLLED for (int i = 0; i < CHANNELS; ++i) {
      residual[i] = intensity[i] - model->classes[2 * k].centre[i];
      const floatv weighted = weight * residual[i];
      of_tissue[1 + i] += weighted;
      UNROLLED for (int j = 0; j <= i; ++j) of_tissue[1 + CHANNELS + TRIANGLE(i, j)] +=
          weighted * residual[j];
    }
  }
}
