#pragma once

#include <array>
#include <vector>

#include "image/trilinear.hpp"
#include "pipeline/priors.hpp"

namespace mixel::pipeline {

/// The mean of the normal white matter within about 8 mm of each place. It differs from lobe to lobe by more
/// than a faint lesion does, and the bias field is too stiff to follow.
class WhiteLevel {
 public:
  /// `image` is over the mask's box, and 0 outside the mask. `overall` stands in where no white matter is
  /// near.
  WhiteLevel(const image::Volume& image, float overall, const NetworkMaps& network,
             const model::Layout& layout, const support::Workers& workers);

  float at(const std::array<int, 3>& voxel) const {
    const image::Point cell = image::point_of(voxel) * per_voxel_;
    return between_.read(sums_.data(), cell) / between_.read(counts_.data(), cell);
  }

 private:
  image::Point per_voxel_ = image::Point::Zero();
  std::vector<float> sums_;
  std::vector<float> counts_;
  image::Trilinear between_;
};

}  // namespace mixel::pipeline
