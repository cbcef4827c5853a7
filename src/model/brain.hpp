#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "mixel/image.hpp"
#include "mixel/options.hpp"
#include "model/dimensions.hpp"
#include "model/histogram.hpp"
#include "model/layout.hpp"
#include "model/packed.hpp"
#include "support/workers.hpp"

namespace mixel::model {

/// Brings a channel into the model's units, in which the brightest tissue is near 1.
struct IntensityScale {
  static constexpr double darkest = DARKEST;
  static constexpr double brightest = BRIGHTEST;

  /// 0, unless the image has an offset that puts tissue at or below 0.
  double origin = 0;
  double unit = 1;
  /// From the darkest to the brightest tissue, in the model's units.
  double spread = 1;

  double to_model(double raw) const { return std::clamp((raw - origin) / unit, darkest, brightest); }
  double to_raw(double intensity) const { return intensity * unit + origin; }
};

/// A component's Gaussian, in the model's units.
struct Tissue {
  PerChannel mean{};
  ChannelMatrix covariance{};
};

/// The masked voxels of one subject: all that the model reads of the caller's images.
struct Brain {
  std::shared_ptr<const Layout> layout;
  Packed<float> intensities;
  /// One map a class, or none.
  Packed<float> priors;
  std::vector<Histogram> histograms;
  std::vector<IntensityScale> scales;
  /// The tissues that the EM starts from, in label order.
  std::vector<Tissue> start;

  int channels() const { return intensities.maps(); }
};

/// For input that has passed check_input(). Throws InputError if its content cannot be segmented.
Brain gather_brain(const Input& input, const Options& options, const support::Workers& workers);

}  // namespace mixel::model
