#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "quality/evidence.hpp"
#include "support/workers.hpp"

namespace mixel::quality {

using Voxel = std::array<int, 3>;

/// The labels of a result with three classes.
enum Label { outside, csf, gm, wm };

/// One voxel of the mask.
struct Sample {
  Voxel voxel{};
  int label = outside;
  bool lesion = false;
  float raw = 0;
  /// What the bias field multiplied it by.
  float gain = 1;
  /// Without the bias: 0 at the mean of the last class but one, GM, and 1 at that of the last, WM.
  float shade = 0;
  /// Whether that is far from what its fractions predict.
  bool unexplained = false;
  /// Its fractions, and the atlas at its place, on the scale of Atlas::tissues.
  float tissue = 0;
  float atlas_tissue = 0;
  /// Whether WM lies 4 mm away on each side.
  bool deep_white = false;
  /// In shades a mm; NaN at the mask's edge, and unless the shade is about halfway between GM's and WM's.
  float slope = NAN;
  /// On each side, the label of the mask's last voxel if that is within a cell.
  std::array<std::uint8_t, 6> surface{};
  image::Point atlas_place = image::Point::Zero();
};

/// A voxel from each cell of about 4 mm. Its place in the cell varies, so that no stripes slip through.
struct Samples {
  Samples(const Evidence& evidence, const support::Workers& workers);
  Samples(const Samples&) = delete;
  Samples& operator=(const Samples&) = delete;

  bool in_view(const Voxel& voxel) const;
  std::size_t index(const Voxel& voxel) const {
    return (voxel[2] * result.grid.size[1] + voxel[1]) * result.grid.size[0] + voxel[0];
  }
  int label_at(const Voxel& voxel) const { return in_view(voxel) ? result.labels[index(voxel)] : 0; }
  float raw_at(const Voxel& voxel) const {
    return image.visit([&](const auto* voxels) { return static_cast<float>(voxels[index(voxel)]); });
  }
  /// Its standard deviation, in shades.
  double noise() const { return result.noise_sd[channel] / std::abs(contrast); }
  /// The whole number of voxels, 1 or more, that is nearest to that length.
  int voxels_in(double mm, int axis) const;

  const Result& result;
  /// The one that parts the last two classes best.
  std::size_t channel;
  ImageView image;
  /// From the last class but one to the last, in the image's units.
  float contrast;
  /// In voxels.
  Voxel cell{};
  std::vector<std::reference_wrapper<const Sample>> all;

 private:
  std::vector<std::vector<Sample>> planes_;
};

inline Voxel moved(Voxel voxel, int axis, int by) {
  voxel[axis] += by;
  return voxel;
}

}  // namespace mixel::quality
