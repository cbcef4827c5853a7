#include "model/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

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

/// So wide in a muted channel that no intensity there is likelier for one tissue than for another.
std::vector<Tissue> with_channels_muted(const Description& model, std::vector<Tissue> tissues, int channels) {
  constexpr double muted_variance = 1e4;
  for (Tissue& tissue : tissues) {
    for (int c = 0; c < channels; ++c) {
      for (int other = 0; other < channels && model.muted[c]; ++other)
        tissue.covariance[c][other] = tissue.covariance[other][c] = other == c ? muted_variance : 0;
    }
  }
  return tissues;
}

/// Its limits hold in muted channels too.
ClassDensity flat_density(const Description& model, int component, const std::vector<Tissue>& tissues,
                          const std::vector<Tissue>& heard, int channels) {
  const Flat& flat = *model.components[component].flat;
  const Tissue& own = heard[model.components[component].tissue];
  ClassDensity density{.log_peak = density_between(own, own, channels).log_peak -
                                   square(flat.height_in_deviations) / 2};
  for (int c = 0; c < channels; ++c) {
    const double low = flat.low[c] ? intensity_of(*flat.low[c], tissues, c) : 0;
    const double high = flat.high[c] ? intensity_of(*flat.high[c], tissues, c) : IntensityScale::brightest;
    density.centre[c] = (low + high) / 2;
    density.whiten[c][c] = 1 / std::sqrt(tissues[model.tissues() - 1].covariance[c][c]);
    density.half_widths[c] = std::max(high - low, 0.0) / 2 * density.whiten[c][c];
  }
  return density;
}

}  // namespace

double intensity_of(const Level& level, const std::vector<Tissue>& tissues, int channel) {
  const Tissue& from = tissues[level.tissue];
  return std::lerp(from.mean[channel], tissues[level.towards].mean[channel], level.lean) +
         level.deviations * std::sqrt(from.covariance[channel][channel]);
}

Mixture mixture_of(const Description& model, const std::vector<Tissue>& tissues, int channels) {
  const std::vector<Tissue> heard = with_channels_muted(model, tissues, channels);
  Mixture mixture;
  for (int index = 0; index < model.classes(); ++index) {
    const Pair pair = model.pair_of(index);
    ClassDensity density = model.is_flat(index)
                               ? flat_density(model, index, tissues, heard, channels)
                               : density_between(heard[pair.first], heard[pair.second], channels);
    for (int a = 0; a < max_state_axes; ++a) {
      density.place[a] = std::midpoint(model.places[model.components[pair.first].tissue][a],
                                       model.places[model.components[pair.second].tissue][a]);
    }
    mixture.classes.push_back(density);
  }
  mixture.low.fill(std::numeric_limits<double>::max());
  for (int k = 0; k < model.component_count(); ++k) {
    const Tissue& tissue = tissues[k];
    for (int c = 0; c < channels && !model.is_flat(k); ++c) {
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
  const int classes = sums.tissues();

  ChannelMatrix pooled{};
  double total = 0;
  for (int k = 0; k < std::ssize(tissues); ++k) {
    const double weight = k < classes ? sums.of(sums.weight(k)) + 1 : 0;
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
