#include "model/reference_voxel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace mixel::model::reference {
namespace {

/// Keeps products of probabilities clear of denormal numbers, which are slow or flushed.
constexpr double least_log_odds = -40 * std::numbers::ln2;

/// Tukey's biweight, of a squared distance that is 1 at the cutoff.
double biweight(double squared) { return square(std::max(1 - squared, 0.0)); }

struct Placing {
  /// From the class's flat top.
  double distance_squared = 0;
  /// From its centre, towards the upper tissue.
  double along = 0;
};

Placing place(const PerChannel& intensity, const ClassDensity& density, int channels) {
  PerChannel whitened{};
  Placing placing;
  for (int i = 0; i < channels; ++i) {
    for (int j = 0; j <= i; ++j) whitened[i] += density.whiten[i][j] * (intensity[j] - density.centre[j]);
    placing.along += whitened[i] * density.direction[i];
  }
  const double nearest = std::clamp(placing.along, -density.half_length, density.half_length);
  for (int i = 0; i < channels; ++i)
    placing.distance_squared += square(whitened[i] - nearest * density.direction[i]);
  return placing;
}

double log_prior(const PerTissue& priors, int index, int tissues) {
  const auto usable = [&](int k) { return priors[k] > 0 ? std::min(priors[k], 1e30) : 0; };
  double total = 1e-30;
  for (int k = 0; k < tissues; ++k) total += usable(k);
  return std::log((usable(index / 2) + usable((index + 1) / 2)) / (2 * total) + prior_floor);
}

}  // namespace

double curvature(const Window& image, const NoiseProbe& probe) {
  double sum = 0;
  for_each_offset([&](int dx, int dy, int dz) {
    if (image(dx, dy, dz) == 0) return;
    sum += probe.face_weights[neighbour_kind(dx, dy, dz)] * (image(dx, dy, dz) - image(0, 0, 0));
  });
  return sum;
}

NoiseSample sample_noise(const Window& image, const NoiseProbe& probe, int channel) {
  const int rx = probe.reach[0];
  const int ry = probe.reach[1];
  const int rz = probe.reach[2];
  // A second difference along every axis at once cancels all but noise and corners.
  const auto tap = [](int offset, int reach) {
    return reach == 0 ? double(offset == 0) : (offset == 0 ? -2 : 1) / std::sqrt(6.0);
  };
  double response = 0;
  double lowest = std::numeric_limits<double>::max();
  double highest = 0;
  for_each_offset([&](int dx, int dy, int dz) {
    const double value = image(dx * rx, dy * ry, dz * rz);
    response += tap(dx, rx) * tap(dy, ry) * tap(dz, rz) * value;
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  });
  const bool whole_and_measured = lowest > 0 && highest > lowest;
  if (!whole_and_measured) return {};
  const double gradient_squared = square(image(rx, 0, 0) - image(-rx, 0, 0)) +
                                  square(image(0, ry, 0) - image(0, -ry, 0)) +
                                  square(image(0, 0, rz) - image(0, 0, -rz));
  return {1 / square(1 + gradient_squared * probe.edge_sensitivity[channel]), response};
}

PerChannel filter_noise(const Windows& image, const Windows& curvatures, int channels,
                        const NoiseFilter& filter) {
  PerChannel sum{};
  double total = 1;
  for (int c = 0; c < channels; ++c) sum[c] = image[c](0, 0, 0);
  for_each_offset([&](int dx, int dy, int dz) {
    if (image[0](dx, dy, dz) == 0) return;
    // Likeness is judged on a smoothed image, and what is averaged is a sharpened one, which offsets the
    // blur.
    double difference = 0;
    for (int c = 0; c < channels; ++c) {
      const double there = image[c](dx, dy, dz) + curvatures[c](dx, dy, dz) / 2;
      const double here = image[c](0, 0, 0) + curvatures[c](0, 0, 0) / 2;
      difference += square(there - here) * filter.sensitivity[c];
    }
    const double weight = filter.weights[neighbour_kind(dx, dy, dz)] * square(biweight(difference));
    total += weight;
    for (int c = 0; c < channels; ++c) sum[c] += weight * (image[c](dx, dy, dz) - curvatures[c](dx, dy, dz));
  });
  for (int c = 0; c < channels; ++c) sum[c] = std::max(sum[c] / total, IntensityScale::darkest);
  return sum;
}

MeanField mean_field(const Window& states, const Round& round) {
  double weight = 0;
  double sum = 0;
  for_each_offset([&](int dx, int dy, int dz) {
    if (states(dx, dy, dz) == 0) return;
    weight += round.neighbour_weights[neighbour_kind(dx, dy, dz)];
    sum += round.neighbour_weights[neighbour_kind(dx, dy, dz)] * states(dx, dy, dz);
  });
  return {weight, sum / (weight + 1e-12) - 1};
}

Expectation e_step(const PerChannel& intensity, const MeanField& neighbours, const PerTissue* priors,
                   const Round& round) {
  const Mixture& mixture = round.mixture;
  const int channels = static_cast<int>(round.fields.size());
  const int classes = static_cast<int>(mixture.classes.size());
  const int tissues = (classes + 1) / 2;
  PerChannel bounded{};
  for (int c = 0; c < channels; ++c) bounded[c] = std::clamp(intensity[c], mixture.low[c], mixture.high[c]);

  std::array<Placing, 2 * max_classes> placings;
  std::array<double, 2 * max_classes> posterior{};
  for (int i = 0; i < classes; ++i) {
    placings[i] = place(bounded, mixture.classes[i], channels);
    posterior[i] = mixture.classes[i].log_peak - placings[i].distance_squared / 2 -
                   round.smoothing * neighbours.weight * square(i / 2.0 - neighbours.tissue);
    if (priors != nullptr) posterior[i] += round.prior_weight * log_prior(*priors, i, tissues);
  }
  const double largest = *std::max_element(posterior.begin(), posterior.begin() + classes);
  double total = 0;
  for (int i = 0; i < classes; ++i)
    total += posterior[i] = std::exp(std::max(posterior[i] - largest, least_log_odds));

  Expectation expected;
  for (int i = 0; i < classes; ++i) {
    const double probability = posterior[i] / total;
    const int lower = i / 2;
    const int upper = (i + 1) / 2;
    const double upper_share =
        std::clamp(0.5 + placings[i].along * mixture.classes[i].inverse_length, 0.0, 1.0);
    // The logistic curve that is closest to the normal distribution function.
    const double upper_is_main = 1 / (1 + std::exp(-1.7 * placings[i].along));
    expected.fractions[lower] += probability * (1 - upper_share);
    expected.fractions[upper] += probability * upper_share;
    expected.posteriors[lower] += probability * (1 - upper_is_main);
    expected.posteriors[upper] += probability * upper_is_main;
    if (lower != upper) continue;
    expected.weights[lower] = probability *
                              biweight(placings[i].distance_squared / outlier_distance_squared(channels)) *
                              biweight(square(lower - neighbours.tissue) * round.interior);
  }
  for (int k = 0; k < tissues; ++k) expected.state += k * expected.fractions[k];
  return expected;
}

}  // namespace mixel::model::reference
