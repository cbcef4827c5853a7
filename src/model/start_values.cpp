#include "model/start_values.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string>

#include "mixel/error.hpp"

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

using ClassWeights = std::array<double, max_tissues>;

/// The weight of each class, and its weighted intensities.
using ClassSums = std::array<std::array<double, 1 + max_channels>, max_tissues>;

template <class WeightsAt>
ClassSums class_sums(const Brain& brain, const StartVoxels& voxels, int classes,
                     const support::Workers& workers, WeightsAt weights_at) {
  constexpr std::size_t strips_at_once = 2048;
  constexpr double brightest_tissue = 1.5;
  std::vector<ClassSums> of_tasks(voxels.intensities.strips() / strips_at_once + 1);
  workers.for_ranges(voxels.intensities.strips(), strips_at_once, [&](std::size_t first, std::size_t end) {
    ClassSums sums{};
    for (std::size_t s = first; s < end; ++s) {
      for (int i = 0; i < strip_voxels; ++i) {
        if (std::isnan(voxels.intensities.strip(s)[i])) continue;
        const ClassWeights weights = weights_at(s, i);
        for (int k = 0; k < classes; ++k) sums[k][0] += weights[k];
        for (int c = 0; c < brain.channels(); ++c) {
          const double intensity =
              std::min(brain.scales[c].to_model(voxels.intensities.strip(s, c)[i]), brightest_tissue);
          for (int k = 0; k < classes; ++k) sums[k][1 + c] += weights[k] * intensity;
        }
      }
    }
    of_tasks[first / strips_at_once] = sums;
  });
  ClassSums total{};
  for (const ClassSums& sums : of_tasks) {
    for (int k = 0; k < classes; ++k)
      std::ranges::transform(total[k], sums[k], total[k].begin(), std::plus());
  }
  return total;
}

std::vector<Tissue> means_of(const ClassSums& sums, int classes) {
  std::vector<Tissue> tissues(classes);
  for (int k = 0; k < classes; ++k) {
    for (int c = 0; c < max_channels; ++c)
      tissues[k].mean[c] = sums[k][1 + c] / (sums[k][0] + std::numeric_limits<double>::min());
  }
  return tissues;
}

std::vector<Tissue> means_from_priors(const Brain& brain, const StartVoxels& voxels, int classes,
                                      const support::Workers& workers) {
  // A high power leans on where an atlas is sure.
  const ClassSums sums = class_sums(brain, voxels, classes, workers, [&](std::size_t s, int i) {
    ClassWeights weights{};
    for (int k = 0; k < classes; ++k) {
      const double prior = voxels.priors.strip(s, k)[i];
      weights[k] = prior > 0 && std::isfinite(prior) ? square(square(prior)) : 0;
    }
    return weights;
  });
  for (int k = 0; k < classes; ++k) {
    if (sums[k][0] > 0) continue;
    throw InputError("empty_prior",
                     "prior " + std::to_string(k + 1) +
                         " is nowhere above 0 in the mask; check that it is registered to the image");
  }
  return means_of(sums, classes);
}

std::vector<Tissue> means_from_histogram(const Brain& brain, const Histogram& histogram,
                                         const StartVoxels& voxels, const Options& options,
                                         const support::Workers& workers) {
  std::vector<double> means = histogram_means(histogram, options);
  put_in_label_order(means, options.contrast);
  std::vector<Tissue> tissues(options.classes);
  if (brain.channels() > 1) {
    const ClassSums sums = class_sums(brain, voxels, options.classes, workers, [&](std::size_t s, int i) {
      ClassWeights weights{};
      weights[nearest_mean(means, voxels.intensities.strip(s)[i])] = 1;
      return weights;
    });
    tissues = means_of(sums, options.classes);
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

std::vector<Tissue> start_tissues(const Brain& brain, const Histogram& histogram, const StartVoxels& voxels,
                                  const Options& options, const support::Workers& workers) {
  std::vector<Tissue> tissues;
  if (voxels.priors.maps() > 0) tissues = means_from_priors(brain, voxels, options.classes, workers);
  if (!options.start_means.empty()) tissues = given_means(brain, options);
  if (tissues.empty()) tissues = means_from_histogram(brain, histogram, voxels, options, workers);
  for (int c = 0; c < brain.channels(); ++c) {
    const double sd = 0.2 * brain.scales[c].spread / (options.classes - 1);
    for (Tissue& tissue : tissues) tissue.covariance[c][c] = square(sd);
  }
  return tissues;
}

}  // namespace mixel::model
