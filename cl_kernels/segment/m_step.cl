// The M-step's sums, in the order of src/model/sums.hpp. The host turns them into parameters.

INLINE void add_moments(const floatv* intensity, const Posterior* posterior, const MeanField* neighbours,
                        __constant Round* model, floatv* sums) {
  FOR_EACH_POSSIBLE(k, 0, COMPONENTS, posterior) {
    floatv* of_component = sums + k * (QUANTITIES / COMPONENTS);
    const floatv typical = biweight(posterior->distance_squared[k] * model->inverse_outlier_distance);
    const floatv interior = biweight(unlikeness(&model->classes[k], neighbours) * model->interior);
    const floatv weight = posterior->probability[k] * typical * interior;
    of_component[0] += weight;
    floatv residual[CHANNELS];
    UNROLLED for (int i = 0; i < CHANNELS; ++i) {
      residual[i] = intensity[i] - model->classes[k].centre[i];
      const floatv weighted = weight * residual[i];
      of_component[1 + i] += weighted;
      UNROLLED for (int j = 0; j <= i; ++j) of_component[1 + CHANNELS + TRIANGLE(i, j)] +=
          weighted * residual[j];
    }
  }
}
