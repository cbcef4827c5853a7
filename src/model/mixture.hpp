#pragma once

#include <vector>

#include "model/brain.hpp"
#include "model/dimensions.hpp"
#include "model/sums.hpp"

namespace mixel::model {

/// A pure tissue, in the model's units.
struct Tissue {
  PerChannel mean{};
  ChannelMatrix covariance{};
};

/// A class of the EM. Class 2k is tissue k, a Gaussian; class 2k + 1 is its mixture with tissue k + 1, a
/// Gaussian drawn out along the line between their means. Lengths are in standard deviations.
struct ClassDensity {
  PerChannel centre{};
  /// Lower-triangular; it turns a residual into standard deviations.
  ChannelMatrix whiten{};
  /// The unit vector towards the upper tissue.
  PerChannel direction{};
  /// Half the length of the flat top.
  double half_length = 0;
  /// 1 / the distance between the two means.
  double inverse_length = 0;
  double log_peak = 0;
};

struct Mixture {
  std::vector<ClassDensity> classes;
  /// Intensities are clamped to this box, lest a bright vessel go to whichever class is widest.
  PerChannel low{};
  PerChannel high{};
};

/// A voxel whose squared distance from a tissue exceeds this has no say in its estimate.
constexpr double outlier_distance_squared(int channels) { return 13 + 3 * channels; }

Mixture mixture_of(const std::vector<Tissue>& tissues, int channels);

/// The weighted mean and covariance of the residuals of one tissue; zeros if it has no voxels.
Tissue residual_moments(const Sums& sums, int tissue, int channels);

/// The M-step for the covariances: half pooled, so that no tissue spreads over its neighbour, and floored.
void update_covariances(const Sums& sums, const std::vector<IntensityScale>& scales,
                        std::vector<Tissue>& tissues);

}  // namespace mixel::model
