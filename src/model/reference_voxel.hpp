#pragma once

#include <array>

#include "model/voxel_work.hpp"

// The model for one voxel, in double precision: the specification of the kernels in cl_kernels/.
namespace mixel::model::reference {

/// The 3x3x3 values around a voxel, with 0 outside the mask.
struct Window {
  std::array<double, 27> values{};
  double& operator()(int dx, int dy, int dz) { return values[9 * dz + 3 * dy + dx + 13]; }
  double operator()(int dx, int dy, int dz) const { return values[9 * dz + 3 * dy + dx + 13]; }
};

template <class Visit>
void for_each_offset(Visit&& visit) {
  for (int dz = -1; dz <= 1; ++dz) {
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) visit(dx, dy, dz);
    }
  }
}

using Windows = std::array<Window, max_channels>;
using PerTissue = std::array<double, max_tissues>;
using PerComponent = std::array<double, max_components>;
using PerClass = std::array<double, max_classes>;

double curvature(const Window& image, const NoiseProbe& probe);

struct NoiseSample {
  double weight = 0;
  /// Has the noise's variance, wherever the image is smooth.
  double response = 0;
};
NoiseSample sample_noise(const Window& image, const NoiseProbe& probe, int channel);

PerChannel filter_noise(const Windows& image, const Windows& curvatures, int channels,
                        const NoiseFilter& filter);

/// What the neighbours say. A voxel's state is the mean place of its tissues, with 1 added on the first axis.
struct MeanField {
  double weight = 0;
  Place place{};
};
using States = std::array<Window, max_state_axes>;
MeanField mean_field(const States& states, const Round& round);

struct Expectation {
  PerTissue fractions{};
  /// The probability that each tissue is the voxel's main one.
  PerTissue posteriors{};
  PerComponent shares{};
  /// The voxel's say in each component's estimate.
  PerComponent weights{};
  Place state{1};
};
/// `intensity` is corrected for bias; `prior_maps` has the voxel's value in each of the model's.
Expectation e_step(const Description& model, const PerChannel& intensity, const MeanField& neighbours,
                   const PerClass& prior_maps, const Round& round);

}  // namespace mixel::model::reference
