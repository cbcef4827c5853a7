#pragma once

#include <vector>

#include "model/brain.hpp"
#include "model/description.hpp"
#include "model/sums.hpp"

namespace mixel::model {

/// A class of the EM: a Gaussian, which for a pair is drawn out along the line between the two means, and for
/// a flat component over a box. Lengths are in standard deviations.
struct ClassDensity {
  PerChannel centre{};
  /// Lower-triangular; it turns a residual into standard deviations.
  ChannelMatrix whiten{};
  /// The unit vector towards a pair's second component.
  PerChannel direction{};
  /// Half the length of the flat top.
  double half_length = 0;
  /// 1 / the distance between the two means.
  double inverse_length = 0;
  double log_peak = 0;
  /// Of a flat component's box.
  PerChannel half_widths{};
  Place place{};
};

struct Mixture {
  std::vector<ClassDensity> classes;
  /// Intensities are clamped to this box, lest a bright vessel go to whichever class is widest.
  PerChannel low{};
  PerChannel high{};
};

/// A voxel whose squared distance from a tissue exceeds this has no say in its estimate.
constexpr double outlier_distance_squared(int channels) { return 13 + 3 * channels; }

/// `tissues` has an entry for each component, here and below.
Mixture mixture_of(const Description& model, const std::vector<Tissue>& tissues, int channels);

double intensity_of(const Level& level, const std::vector<Tissue>& tissues, int channel);

/// The weighted mean and covariance of the residuals of one tissue; zeros if it has no voxels.
Tissue residual_moments(const Sums& sums, int tissue, int channels);

/// The M-step for the covariances: half pooled, so that no tissue spreads over its neighbour, and floored.
void update_covariances(const Sums& sums, const std::vector<IntensityScale>& scales,
                        std::vector<Tissue>& tissues);

}  // namespace mixel::model
