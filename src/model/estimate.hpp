#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "mixel/options.hpp"
#include "model/axis.hpp"
#include "model/bias_fit.hpp"
#include "model/mixture.hpp"

namespace mixel {

/// The model's parameters, in its own units, with what they were fitted for.
struct Fit {
  /// One a component; the first `classes` are the main ones.
  std::vector<model::Tissue> tissues;
  /// One a channel.
  std::vector<model::BiasField> fields;
  std::vector<model::IntensityScale> scales;
  std::array<model::Axis, 3> axes;
  Contrast contrast = Contrast::t1;
  int classes = 0;

  /// A channel's bias field at a voxel of the grid.
  double field_at(std::size_t channel, int x, int y, int z) const {
    const auto along = [&](int axis, int at) { return axes[axis].coordinate(at - axes[axis].first); };
    return std::exp(model::BiasField::log_field(fields[channel].row(along(1, y), along(2, z)), along(0, x)));
  }
};

namespace model {

/// The M-step. EM creeps where tissues overlap, so steps are lengthened and carry on some of the last one.
class Estimator {
 public:
  /// `start` needs only the main components. `model` must outlive the estimator.
  Estimator(const Description& model, Fit start, bool estimate_bias);

  const Fit& fit() const { return fit_; }

  /// Returns how far the means or the field moved, as a share of the contrast between tissues.
  double update(const Sums& sums);

 private:
  double update_channel(const Sums& sums, int channel);
  void update_further_means(const Sums& sums);

  const Description& model_;
  Fit fit_;
  bool estimate_bias_;
  BiasFit bias_fit_;
  int updates_ = 0;
  std::vector<PerChannel> mean_velocity_;
  std::vector<BiasField> field_velocity_;
};

}  // namespace model
}  // namespace mixel
