#include "model/reference_voxel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace mixel::model::reference {
namespace {

constexpr double least_log_odds = LEAST_LOG_ODDS * std::numbers::ln2;

/// Tukey's biweight, of a squared distance that is 1 at the cutoff.
double biweight(double squared) { return square(std::max(1 - squared, 0.0)); }

struct Placing {
  /// From the class's flat top.
  double distance_squared = 0;
  /// From its centre, towards a pair's second component.
  double along = 0;
};

Placing place(const PerChannel& intensity, const ClassDensity& density, int channels) {
  PerChannel whitened{};
  Placing placing;
  for (int i = 0; i < channels; ++i) {
    for (int j = 0; j <= i; ++j) whitened[i] += density.whiten[i][j] * (intensity[j] - density.centre[j]);
    whitened[i] -= std::clamp(whitened[i], -density.half_widths[i], density.half_widths[i]);
    placing.along += whitened[i] * density.direction[i];
  }
  const double nearest = std::clamp(placing.along, -density.half_length, density.half_length);
  for (int i = 0; i < channels; ++i)
    placing.distance_squared += square(whitened[i] - nearest * density.direction[i]);
  return placing;
}

double given_prior(const Description& model, const PerClass& maps, int index) {
  const auto usable = [&](int k) { return maps[k] > 0 ? std::min(maps[k], 1e30) : 0; };
  const auto of = [&](int component) { return usable(model.components[component].tissue); };
  double total = 1e-30;
  for (int k = 0; k < model.tissues(); ++k) total += usable(k);
  return (of(model.pair_of(index).first) + of(model.pair_of(index).second)) / (2 * total) + prior_floor;
}

double atlas_prior(const Description& model, const PerClass& maps, int index) {
  const Pair pair = model.pair_of(index);
  if (pair.has_own_prior) return maps[model.own_prior(index)];
  return std::min(atlas_prior(model, maps, pair.first), atlas_prior(model, maps, pair.second));
}

double unlikeness(const ClassDensity& density, const MeanField& neighbours) {
  double total = 0;
  for (int a = 0; a < max_state_axes; ++a) total += square(density.place[a] - neighbours.place[a]);
  return total;
}

/// From the logarithms of the densities.
PerClass probabilities(const Description& model, PerClass logs, const PerClass& prior_maps,
                       const Round& round) {
  PerClass factors{};
  for (int i = 0; i < model.classes(); ++i) {
    const bool has_atlas = model.priors == Description::Priors::atlas;
    factors[i] = has_atlas ? atlas_prior(model, prior_maps, i) : 1;
    if (factors[i] == 0) logs[i] = std::numeric_limits<double>::lowest();
    if (model.priors == Description::Priors::given)
      logs[i] += round.prior_weight * std::log(given_prior(model, prior_maps, i));
  }
  const double largest = *std::max_element(logs.begin(), logs.begin() + model.classes());
  double total = 0;
  for (int i = 0; i < model.classes(); ++i) {
    if (factors[i] > 0) total += factors[i] *= std::exp(std::max(logs[i] - largest, least_log_odds));
  }
  for (double& factor : factors) factor /= total;
  return factors;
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
  const bool whole_and_measured = lowest > 0 && highest > lowest && highest < BEYOND_TISSUE;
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

MeanField mean_field(const States& states, const Round& round) {
  MeanField field;
  for_each_offset([&](int dx, int dy, int dz) {
    const double closeness = round.neighbour_weights[neighbour_kind(dx, dy, dz)];
    if (closeness == 0 || states[0](dx, dy, dz) == 0) return;
    field.weight += closeness;
    for (int a = 0; a < max_state_axes; ++a) field.place[a] += closeness * states[a](dx, dy, dz);
  });
  for (double& coordinate : field.place) coordinate /= field.weight + 1e-12;
  field.place[0] -= 1;
  return field;
}

Expectation e_step(const Description& model, const PerChannel& intensity, const MeanField& neighbours,
                   const PerClass& prior_maps, const Round& round) {
  const Mixture& mixture = round.mixture;
  const int channels = static_cast<int>(round.fields.size());
  PerChannel bounded{};
  for (int c = 0; c < channels; ++c) bounded[c] = std::clamp(intensity[c], mixture.low[c], mixture.high[c]);

  std::array<Placing, max_classes> placings;
  PerClass logs{};
  for (int i = 0; i < model.classes(); ++i) {
    placings[i] = place(model.is_flat(i) ? intensity : bounded, mixture.classes[i], channels);
    logs[i] = mixture.classes[i].log_peak - placings[i].distance_squared / 2 -
              round.smoothing * neighbours.weight * unlikeness(mixture.classes[i], neighbours);
  }
  const PerClass probability = probabilities(model, logs, prior_maps, round);

  Expectation expected;
  for (int i = 0; i < model.classes(); ++i) {
    if (probability[i] == 0) continue;
    const Pair pair = model.pair_of(i);
    const double second_share =
        std::clamp(0.5 + placings[i].along * mixture.classes[i].inverse_length, 0.0, 1.0);
    const double second_is_main = 1 / (1 + std::exp(-LOGISTIC_SLOPE * placings[i].along));
    expected.shares[pair.first] += probability[i] * (1 - second_share);
    expected.shares[pair.second] += probability[i] * second_share;
    expected.posteriors[model.components[pair.first].tissue] += probability[i] * (1 - second_is_main);
    expected.posteriors[model.components[pair.second].tissue] += probability[i] * second_is_main;
    if (i >= model.component_count()) continue;
    expected.weights[i] = probability[i] *
                          biweight(placings[i].distance_squared / outlier_distance_squared(channels)) *
                          biweight(unlikeness(mixture.classes[i], neighbours) * round.interior);
  }
  for (int k = 0; k < model.component_count(); ++k) {
    const int tissue = model.components[k].tissue;
    expected.fractions[tissue] += expected.shares[k];
    for (int a = 0; a < max_state_axes; ++a)
      expected.state[a] += model.places[tissue][a] * expected.shares[k];
  }
  return expected;
}

}  // namespace mixel::model::reference
