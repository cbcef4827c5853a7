#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "model/dimensions.hpp"
#include "model/histogram.hpp"
#include "model/layout.hpp"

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

/// `zero` is the intensity of no signal, as far as that is known.
IntensityScale scale_of(const Histogram& histogram, double zero);

/// What the host knows of one subject's masked voxels.
struct Brain {
  std::shared_ptr<const Layout> layout;
  /// One a channel.
  std::vector<IntensityScale> scales;
  /// The tissues that the EM starts from, in label order.
  std::vector<Tissue> start;

  int channels() const { return static_cast<int>(scales.size()); }
};

}  // namespace mixel::model
