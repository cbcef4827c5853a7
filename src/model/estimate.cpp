#include "model/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mixel::model {
namespace {

constexpr double step_relaxation = 1.3;
constexpr double step_momentum = 0.3;
/// The first steps are long and change direction, so nothing of them is carried on.
constexpr int updates_without_momentum = 3;

/// How far a mean may go without passing, or merging with, the tissue before or after it in label order.
double room_to_move(const std::vector<Tissue>& tissues, int classes, int k, int channels) {
  double nearest_squared = 1;
  for (const int other : {k - 1, k + 1}) {
    if (other < 0 || other >= classes) continue;
    double squared = 0;
    for (int c = 0; c < channels; ++c) squared += square(tissues[k].mean[c] - tissues[other].mean[c]);
    nearest_squared = std::min(nearest_squared, squared);
  }
  return 0.4 * std::sqrt(nearest_squared);
}

}  // namespace

Estimator::Estimator(const Description& model, Fit start, bool estimate_bias)
    : model_(model),
      fit_(std::move(start)),
      estimate_bias_(estimate_bias),
      bias_fit_(fit_.axes),
      mean_velocity_(fit_.tissues.size()),
      field_velocity_(fit_.fields.size()) {
  for (int k = model.tissues(); k < model.component_count(); ++k) {
    Tissue further = fit_.tissues[model.components[k].tissue];
    for (int c = 0; c < std::ssize(fit_.fields); ++c)
      further.mean[c] = intensity_of(model.components[k].start, fit_.tissues, c);
    fit_.tissues.push_back(further);
  }
}

void Estimator::update_further_means(const Sums& sums) {
  // Imagined at the start value. A nucleus has some thousands at 1 mm, so this is a loose tie.
  constexpr double imagined_voxels = 20;
  const int channels = static_cast<int>(fit_.fields.size());
  for (int k = model_.tissues(); k < model_.component_count(); ++k) {
    const double voxels = model_.is_flat(k) ? 0 : sums.of(sums.weight(k));
    for (int c = 0; c < channels; ++c) {
      double& mean = fit_.tissues[k].mean[c];
      mean = std::lerp(mean, intensity_of(model_.components[k].start, fit_.tissues, c),
                       imagined_voxels / (imagined_voxels + voxels));
    }
  }
}

double Estimator::update(const Sums& sums) {
  double change = 0;
  for (std::size_t c = 0; c < fit_.fields.size(); ++c) change = std::max(change, update_channel(sums, c));
  update_further_means(sums);
  update_covariances(sums, fit_.scales, fit_.tissues);
  ++updates_;
  return change;
}

double Estimator::update_channel(const Sums& sums, int channel) {
  const int classes = model_.tissues();
  const int channels = static_cast<int>(fit_.fields.size());
  const double momentum = updates_ < updates_without_momentum ? 0 : step_momentum;
  BiasField& field = fit_.fields[channel];
  const BiasStep bias = estimate_bias_ ? bias_fit_.step(sums, fit_.tissues, channel, field, step_relaxation)
                                       : BiasStep{{}, std::vector<double>(fit_.tissues.size()), 0};
  for (std::size_t i = 0; i < field.coefficients.size(); ++i) {
    double& velocity = field_velocity_[channel].coefficients[i];
    velocity = bias.change.coefficients[i] + momentum * velocity;
    field.coefficients[i] += velocity;
  }

  double change = 0;
  const std::vector<Tissue> before = fit_.tissues;
  for (int k = 0; k < model_.component_count(); ++k) {
    double& mean = fit_.tissues[k].mean[channel];
    const double step =
        step_relaxation * residual_moments(sums, k, channels).mean[channel] - mean * bias.tissue_shift[k];
    if (k >= classes) {
      mean += step;
      continue;
    }
    const double room = room_to_move(before, classes, k, channels);
    double& velocity = mean_velocity_[k][channel];
    velocity = std::clamp(step + momentum * velocity, -room, room);
    change = std::max({change, std::min(std::abs(step), room), bias.size * mean});
    mean += velocity;
  }
  return change / (fit_.scales[channel].spread / (classes - 1));
}

}  // namespace mixel::model
