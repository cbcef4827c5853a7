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
using PerTissue = std::array<double, max_classes>;

double curvature(const Window& image, const NoiseProbe& probe);

struct NoiseSample {
  double weight = 0;
  /// Has the noise's variance, wherever the image is smooth.
  double response = 0;
};
NoiseSample sample_noise(const Window& image, const NoiseProbe& probe, int channel);

PerChannel filter_noise(const Windows& image, const Windows& curvatures, int channels,
                        const NoiseFilter& filter);

/// What the neighbours say. A voxel's state is 1 + the mean index of its tissues.
struct MeanField {
  double weight = 0;
  double tissue = 0;
};
MeanField mean_field(const Window& states, const Round& round);

struct Expectation {
  PerTissue fractions{};
  /// The probability that each tissue is the voxel's main one.
  PerTissue posteriors{};
  /// The voxel's say in each tissue's estimate.
  PerTissue weights{};
  double state = 1;
};
/// `intensity` is corrected for bias; `priors` is null where there are none.
Expectation e_step(const PerChannel& intensity, const MeanField& neighbours, const PerTissue* priors,
                   const Round& round);

}  // namespace mixel::model::reference
