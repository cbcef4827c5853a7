// Scans painted from the built-in atlas, for tests that need anatomy. Link mixel_atlas.

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <optional>
#include <random>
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

inline image::Affine turned(double degrees, const image::Vector& axis) {
  return image::Affine(Eigen::AngleAxisd(degrees * std::numbers::pi / 180, axis.normalized()));
}

inline image::Affine shifted(double x, double y, double z) {
  return image::Affine(Eigen::Translation3d(x, y, z));
}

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
    const Atlas::Priors& priors = atlas_.priors[nearest(to_brain_(place), atlas_.tissues.grid)];
    const auto* nucleus = std::max_element(&priors[Atlas::thalamus], &priors[Atlas::lesion]);
    int region = atlas::component_regions;
    if (matter != lesion_matter) {
      region = matter != Atlas::csf && *nucleus > priors[Atlas::wm]
                   ? 1 + int(nucleus - &priors[Atlas::thalamus])
                   : atlas_.territories[matter][nearest(to_region_(place), atlas_.region_grid)];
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

  const Atlas& atlas_ = *atlas::built_in();
  image::Trilinear head_{atlas_.head[0].grid};
  image::Trilinear brain_{atlas_.tissues.grid};
  image::PointMap to_head_ = to_voxels(atlas_.head[0].grid);
  image::PointMap to_brain_ = to_voxels(atlas_.tissues.grid);
  image::PointMap to_region_ = to_voxels(atlas_.region_grid);
};

inline Grid grid_around(const ScanOptions& options) {
  const image::Vector radii = options.whole_head ? image::Vector(100, 120, 108) : image::Vector(82, 100, 88);
  const image::Vector reach = (options.pose.linear() * radii.asDiagonal()).rowwise().norm();
  const auto voxels = [&](int a) { return std::size_t(2 * reach[a] / options.voxel_mm) + 1; };
  return image::grid_of({voxels(0), voxels(1), voxels(2)},
                        Eigen::Translation3d(options.pose * image::Vector(0, -17, 5) - reach) *
                            Eigen::Scaling(options.voxel_mm));
}

/// From a place in the subject's world to the one in the atlas whose anatomy it shows.
inline image::Vector place_in_atlas(const ScanOptions& options, const image::Vector& posed_back) {
  const image::Vector& p = posed_back;
  const image::Vector waves(std::sin(p.y() / 23 + 1), std::sin(p.z() / 19 + 2), std::sin(p.x() / 21 + 3));
  const image::Vector place = p + options.warp_mm * waves;
  return options.reshape ? options.reshape(place) : place;
}

/// Fills in the truth of voxel `i` from eight places in it, and returns its matter.
inline Matter paint_voxel(const AtlasReader& reader, const ScanOptions& options, const image::Vector& centre,
                          const std::array<image::Point, 8>& offsets, std::size_t i, MadeUpScan& scan) {
  Matter total = Matter::Zero();
  for (const image::Point& offset : offsets) {
    const image::Point place = image::point_of(centre) + offset;
    Matter matter = reader.matter_at(place);
    for (const PaintedLesion& lesion : options.lesions) {
      if ((place - image::point_of(lesion.centre)).matrix().norm() < lesion.radius_mm) matter = {0, 0, 0, 1};
    }
    if (options.alter) options.alter(place, matter);
    for (int k = 0; k < 4; ++k) {
      if (matter[k] > 0) scan.structure_ml[reader.code_at(place, k)] += matter[k] / 8 * scan.grid.voxel_ml();
    }
    total += matter / 8;
  }
  int largest = 0;
  total.maxCoeff(&largest);
  scan.tissues[i] = 1 + std::min<int>(largest, Atlas::wm);
  scan.structures[i] = reader.code_at(image::point_of(centre), largest);
  scan.lesions[i] = largest == lesion_matter ? 1 : 0;
  return total;
}

inline MadeUpScan make_scan(const ScanOptions& options = {}) {
  // In the order of Contrast. The scalp is a blend of the template's in T1 and in T2.
  const std::array brains{Matter(28, 72, 100, 68), Matter(290, 140, 100, 190), Matter(140, 128, 100, 140),
                          Matter(22, 128, 100, 200)};
  const std::array<Eigen::Array3f, 4> scalps{{{0, 120, 0}, {0, 0, 300}, {0, 110, 70}, {0, 140, 0}}};
  const auto contrast = static_cast<std::size_t>(options.contrast);

  MadeUpScan scan{options.grid.value_or(grid_around(options))};
  scan.image.resize(scan.grid.voxels());
  scan.tissues.resize(scan.grid.voxels());
  scan.structures = scan.lesions = scan.tissues;
  const image::Affine back = options.pose.inverse();
  std::array<image::Point, 8> offsets;
  for (int k = 0; k < 8; ++k) {
    const image::Vector corner(k % 2 - 0.5, (k >> 1) % 2 - 0.5, (k >> 2) - 0.5);
    offsets[k] = image::point_of(((back * image::voxel_to_world(scan.grid)).linear() * corner / 2).eval());
  }
  const AtlasReader reader;
  std::mt19937 random(options.seed);
  std::normal_distribution<float> normal;
  image::for_each_voxel(scan.grid, [&](std::size_t i, const image::Vector& world) {
    const image::Vector place = place_in_atlas(options, back * world);
    const Eigen::Array3f head = reader.head_at(image::point_of(place));
    const bool in_brain = head[0] > 0.5F;
    if (!in_brain && !options.whole_head) return;
    const float signal =
        in_brain ? (paint_voxel(reader, options, place, offsets, i, scan) * brains[contrast]).sum()
                 : (head * scalps[contrast]).sum();
    const double field = std::exp(options.bias * place.dot(image::Vector(0.6, -0.5, 0.6)) / 160);
    scan.image[i] =
        static_cast<float>(std::abs(signal * field + 100 * options.noise * normal(random)) + 0.01);
  });
  return scan;
}

}  // namespace mixel::testing
