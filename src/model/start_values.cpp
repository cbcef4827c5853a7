#include "model/start_values.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace mixel::model {
namespace {

int nearest_mean(const std::vector<double>& means, double value) {
  const auto distance = [value](double mean) { return std::abs(mean - value); };
  return static_cast<int>(std::ranges::min_element(means, {}, distance) - means.begin());
}

/// One step of k-means on the bulk of the histogram. Returns the scatter about the new means.
double recentre(const Histogram& histogram, std::vector<double>& means) {
  const double low = histogram.quantile(0.005);
  const double high = histogram.quantile(0.995);
  std::vector<std::array<double, 3>> moments(means.size());
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    if (histogram.counts[bin] == 0) continue;
    const double value = std::clamp(histogram.value(bin), low, high);
    const int k = nearest_mean(means, value);
    moments[k][0] += histogram.counts[bin];
    moments[k][1] += histogram.counts[bin] * (value - means[k]);
    moments[k][2] += histogram.counts[bin] * square(value - means[k]);
  }
  double scatter = 0;
  for (std::size_t k = 0; k < means.size(); ++k) {
    if (moments[k][0] == 0) continue;
    means[k] += moments[k][1] / moments[k][0];
    scatter += moments[k][2] - square(moments[k][1]) / moments[k][0];
  }
  return scatter;
}

/// Where pure CSF, GM and WM lie in a brain's histogram, from the darkest tissue to the brightest.
std::array<double, 3> usual_quantiles(Contrast contrast) {
  if (contrast == Contrast::t1) return {0.02, 0.4, 0.87};
  if (contrast == Contrast::flair) return {0.02, 0.35, 0.8};
  return {0.15, 0.55, 0.97};
}

/// Rising means for the first channel, in its own units.
std::vector<double> histogram_means(const Histogram& histogram, const Options& options) {
  const double low = histogram.quantile(0.02);
  const double high = histogram.quantile(0.98);
  std::vector<double> clustered(options.classes);
  for (int k = 0; k < options.classes; ++k) clustered[k] = std::lerp(low, high, k / (options.classes - 1.0));
  constexpr int clustering_steps = 6;
  double clustered_scatter = 0;
  for (int step = 0; step < clustering_steps; ++step) clustered_scatter = recentre(histogram, clustered);
  if (options.classes != 3) return clustered;

  // Under a bias field grey and white matter share one hump, which clustering would leave whole. So trust
  // the usual shares of a brain, unless the histogram plainly has other peaks.
  std::vector<double> usual;
  for (const double share : usual_quantiles(options.contrast)) usual.push_back(histogram.quantile(share));
  std::vector<double> recentred = usual;
  const bool distinct = usual[0] < usual[1] && usual[1] < usual[2];
  return distinct && 0.4 * recentre(histogram, recentred) < clustered_scatter ? usual : clustered;
}

void put_in_label_order(std::vector<double>& rising, Contrast contrast) {
  if (contrast == Contrast::t2 || contrast == Contrast::pd) std::ranges::reverse(rising);
  if (contrast == Contrast::flair) std::reverse(rising.begin() + 1, rising.end());
}

using ClassWeights = std::array<double, max_classes>;

/// The mean of each channel for each class, under `weights_at(strip, voxel)`.
std::vector<Tissue> weighted_means(const Brain& brain, int classes,
                                   const std::function<ClassWeights(std::size_t, int)>& weights_at) {
  std::vector<Tissue> tissues(classes);
  std::vector<double> totals(classes, std::numeric_limits<double>::min());
  for (std::size_t s = 0; s < brain.intensities.strips(); ++s) {
    for (int i = 0; i < strip_voxels; ++i) {
      if (std::isnan(brain.intensities.strip(s)[i])) continue;
      const ClassWeights weights = weights_at(s, i);
      for (int k = 0; k < classes; ++k) {
        const double share = weights[k];
        if (share == 0) continue;
        totals[k] += share;
        for (int c = 0; c < brain.channels(); ++c) {
          constexpr double brightest_tissue = 1.5;
          const double intensity = brain.scales[c].to_model(brain.intensities.strip(s, c)[i]);
          tissues[k].mean[c] += share * std::min(intensity, brightest_tissue);
        }
      }
    }
  }
  for (int k = 0; k < classes; ++k) {
    for (double& mean : tissues[k].mean) mean /= totals[k];
  }
  return tissues;
}

std::vector<Tissue> means_from_priors(const Brain& brain, int classes) {
  // A high power leans on where an atlas is sure.
  return weighted_means(brain, classes, [&](std::size_t s, int i) {
    ClassWeights weights{};
    for (int k = 0; k < classes; ++k) {
      const double prior = brain.priors.strip(s, k)[i];
      weights[k] = prior > 0 && std::isfinite(prior) ? square(square(prior)) : 0;
    }
    return weights;
  });
}

std::vector<Tissue> means_from_histogram(const Brain& brain, const Options& options) {
  std::vector<double> means = histogram_means(brain.histograms[0], options);
  put_in_label_order(means, options.contrast);
  std::vector<Tissue> tissues(options.classes);
  if (brain.channels() > 1) {
    tissues = weighted_means(brain, options.classes, [&](std::size_t s, int i) {
      ClassWeights weights{};
      weights[nearest_mean(means, brain.intensities.strip(s)[i])] = 1;
      return weights;
    });
  }
  for (int k = 0; k < options.classes; ++k) tissues[k].mean[0] = brain.scales[0].to_model(means[k]);
  return tissues;
}

std::vector<Tissue> given_means(const Brain& brain, const Options& options) {
  std::vector<Tissue> tissues(options.classes);
  for (int c = 0; c < brain.channels(); ++c) {
    for (int k = 0; k < options.classes; ++k) {
      tissues[k].mean[c] = brain.scales[c].to_model(options.start_means[c * options.classes + k]);
    }
  }
  return tissues;
}

}  // namespace

std::vector<Tissue> start_tissues(const Brain& brain, const Options& options) {
  std::vector<Tissue> tissues = !options.start_means.empty() ? given_means(brain, options)
                                : brain.priors.maps() > 0    ? means_from_priors(brain, options.classes)
                                                             : means_from_histogram(brain, options);
  for (int c = 0; c < brain.channels(); ++c) {
    const double sd = 0.2 * brain.scales[c].spread / (options.classes - 1);
    for (Tissue& tissue : tissues) tissue.covariance[c][c] = square(sd);
  }
  return tissues;
}

}  // namespace mixel::model
