// Scans painted from the built-in atlas, for tests that need anatomy.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "atlas/atlas.hpp"
#include "image/trilinear.hpp"
#include "mixel/options.hpp"

namespace mixel::testing {

/// What a place consists of: CSF, GM, WM and lesion. They sum to 1 in the brain.
using Matter = Eigen::Array4f;
inline constexpr int lesion_matter = 3;

/// A ball in the atlas's world.
struct PaintedLesion {
  image::Vector centre;
  double radius_mm = 6;
};

struct ScanOptions {
  Contrast contrast = Contrast::t1;
  /// Otherwise the image is 0 outside the brain.
  bool whole_head = false;
  double voxel_mm = 3;
  /// From the atlas's world to the subject's. The template is larger than a usual brain.
  image::Affine pose{Eigen::Scaling(0.92)};
  /// The height of the waves that make this subject unlike the atlas.
  double warp_mm = 2;
  /// A further warp: from a place in the atlas's world to the one whose anatomy it shows.
  std::function<image::Vector(const image::Vector&)> reshape;
  /// Has the last word on what a place of the atlas consists of.
  std::function<void(const image::Point&, Matter&)> alter;
  std::vector<PaintedLesion> lesions;
  /// Standard deviation, as a share of white matter's intensity.
  double noise = 0.03;
  /// About the field's range over the brain.
  double bias = 0.2;
  unsigned seed = 1;
  /// Unset: along the world's axes, around all that there is.
  std::optional<Grid> grid;
};

struct MadeUpScan {
  Grid grid;
  std::vector<float> image;
  /// 0 outside the brain, else 1 for CSF, 2 for GM and 3 for WM or a lesion.
  std::vector<std::uint8_t> tissues;
  /// FreeSurfer's codes.
  std::vector<std::uint8_t> structures;
  /// 1 where most of the voxel is lesion.
  std::vector<std::uint8_t> lesions;
  /// By code.
  std::array<double, 256> structure_ml{};

  ImageView view() const { return {image.data(), grid}; }
};

/// Reads the built-in atlas at places in its world.
class AtlasReader {
 public:
  /// The share of the brain, and the scalp's brightness in a T1 and in a T2.
  Eigen::Array3f head_at(const image::Point& place) const {
    Eigen::Array3f found = Eigen::Array3f::Zero();
    if (!head_.contains(to_head_(place))) return found;
    head_.around(to_head_(place), [&](int i, float weight) {
      const auto part = [&](int k) { return atlas_.head[k].values[i]; };
      found += weight * Eigen::Array3f(part(0) + part(1) + part(2), part(3), part(4));
    });
    return found;
  }

  Matter matter_at(const image::Point& place) const {
    const float shade = std::min(brain_.read(atlas_.tissues.values.data(), to_brain_(place)), 2.0F);
    return {std::max(1 - shade, 0.0F), 1 - std::abs(shade - 1), std::max(shade - 1, 0.0F), 0};
  }

  /// The structure that this kind of matter belongs to there. The template's nuclei are shades between GM and
  /// WM, and both count.
  int code_at(const image::Point& place, int matter) const {
    const Atlas::Priors& priors = atlas_.priors.get()[nearest(to_brain_(place), atlas_.tissues.grid)];
    const auto* nucleus = std::max_element(&priors[Atlas::thalamus], &priors[Atlas::lesion]);
    int region = atlas::component_regions;
    if (matter != lesion_matter) {
      region = matter != Atlas::csf && *nucleus > priors[Atlas::wm]
                   ? 1 + int(nucleus - &priors[Atlas::thalamus])
                   : atlas_.territory(nearest(to_region_(place), atlas_.region_grid), matter);
    }
    return atlas_.regions.codes[region][place[0] > 0 ? 1 : 0].structure;
  }

 private:
  static image::PointMap to_voxels(const Grid& grid) {
    return image::PointMap(image::voxel_to_world(grid).inverse());
  }
  static std::size_t nearest(const image::Point& voxel, const Grid& grid) {
    const auto along = [&](int a) {
      return std::size_t(std::clamp<float>(voxel[a] + 0.5F, 0, grid.size[a] - 1));
    };
    return (along(2) * grid.size[1] + along(1)) * grid.size[0] + along(0);
  }

  std::shared_ptr<const Atlas> held_ = atlas::built_in();
  const Atlas& atlas_ = *held_;
  image::Trilinear head_{atlas_.head[0].grid};
  image::Trilinear brain_{atlas_.tissues.grid};
  image::PointMap to_head_ = to_voxels(atlas_.head[0].grid);
  image::PointMap to_brain_ = to_voxels(atlas_.tissues.grid);
  image::PointMap to_region_ = to_voxels(atlas_.region_grid);
};

image::Affine turned(double degrees, const image::Vector& axis);
image::Affine shifted(double x, double y, double z);

/// From a place in the subject's world to the one in the atlas whose anatomy it shows.
image::Vector place_in_atlas(const ScanOptions& options, const image::Vector& posed_back);

MadeUpScan make_scan(const ScanOptions& options = {});

}  // namespace mixel::testing
