#include "model/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "model/linear_algebra.hpp"

namespace mixel::model {
namespace {

constexpr double root_two_pi = std::numbers::sqrt2 / std::numbers::inv_sqrtpi;

ClassDensity density_between(const Tissue& lower, const Tissue& upper, int channels) {
  ClassDensity density;
  ChannelMatrix covariance{};
  for (int i = 0; i < channels; ++i) {
    density.centre[i] = (lower.mean[i] + upper.mean[i]) / 2;
    for (int j = 0; j < channels; ++j)
      covariance[i][j] = (lower.covariance[i][j] + upper.covariance[i][j]) / 2;
  }
  density.whiten = inverse_cholesky_factor(covariance, channels);

  double length_squared = 0;
  for (int i = 0; i < channels; ++i) {
    for (int j = 0; j <= i; ++j)
      density.direction[i] += density.whiten[i][j] * (upper.mean[j] - lower.mean[j]);
    length_squared += square(density.direction[i]);
    density.log_peak += std::log(density.whiten[i][i]);
  }
  const double length = std::max(std::sqrt(length_squared), 1e-3);
  for (double& component : density.direction) component /= length;
  density.inverse_length = 1 / length;
  // A uniform mixture blurred by noise has this area, and half its height near each pure mean.
  density.half_length = std::max(length - root_two_pi, 0.0) / 2;
  density.log_peak -= std::log(2 * density.half_length + root_two_pi);
  return density;
}

}  // namespace

Mixture mixture_of(const std::vector<Tissue>& tissues, int channels) {
  Mixture mixture;
  for (std::size_t index = 0; index + 1 < 2 * tissues.size(); ++index) {
    mixture.classes.push_back(density_between(tissues[index / 2], tissues[(index + 1) / 2], channels));
  }
  mixture.low.fill(std::numeric_limits<double>::max());
  for (const Tissue& tissue : tissues) {
    for (int c = 0; c < channels; ++c) {
      const double reach = std::sqrt(outlier_distance_squared(channels) * tissue.covariance[c][c]);
      mixture.low[c] = std::min(mixture.low[c], tissue.mean[c] - reach);
      mixture.high[c] = std::max(mixture.high[c], tissue.mean[c] + reach);
    }
  }
  return mixture;
}

Tissue residual_moments(const Sums& sums, int tissue, int channels) {
  // One imagined voxel at the present mean holds an emptying tissue in place.
  const double weight = sums.of(sums.weight(tissue)) + 1;
  Tissue moments;
  for (int i = 0; i < channels; ++i) {
    moments.mean[i] = sums.of(sums.residual(tissue, i)) / weight;
    for (int j = 0; j <= i; ++j) {
      moments.covariance[i][j] = moments.covariance[j][i] =
          sums.of(sums.product(tissue, i, j)) / weight - moments.mean[i] * moments.mean[j];
    }
  }
  return moments;
}

void update_covariances(const Sums& sums, const std::vector<IntensityScale>& scales,
                        std::vector<Tissue>& tissues) {
  // What is left of a Gaussian's variance under the weights that reject outliers.
  constexpr double kept_by_outlier_weights = 0.85;
  constexpr double least_sd_over_gap = 0.03;
  const int channels = static_cast<int>(scales.size());
  const int classes = static_cast<int>(tissues.size());

  ChannelMatrix pooled{};
  double total = 0;
  for (int k = 0; k < classes; ++k) {
    const double weight = sums.of(sums.weight(k)) + 1;
    tissues[k].covariance = residual_moments(sums, k, channels).covariance;
    total += weight;
    for (int i = 0; i < channels; ++i) {
      for (int j = 0; j < channels; ++j) pooled[i][j] += weight * tissues[k].covariance[i][j];
    }
  }
  for (Tissue& tissue : tissues) {
    for (int i = 0; i < channels; ++i) {
      for (int j = 0; j < channels; ++j) {
        tissue.covariance[i][j] =
            (tissue.covariance[i][j] + pooled[i][j] / total) / 2 / kept_by_outlier_weights;
      }
      // Added rather than clamped, so that it also parts collinear channels.
      tissue.covariance[i][i] += square(least_sd_over_gap * scales[i].spread / (classes - 1));
    }
  }
}

}  // namespace mixel::model
