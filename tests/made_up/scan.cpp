#include "made_up/scan.hpp"

#include <cmath>
#include <numbers>
#include <random>

namespace mixel::testing {
namespace {

Grid grid_around(const ScanOptions& options) {
  const image::Vector radii = options.whole_head ? image::Vector(100, 120, 108) : image::Vector(82, 100, 88);
  const image::Vector reach = (options.pose.linear() * radii.asDiagonal()).rowwise().norm();
  const auto voxels = [&](int a) { return std::size_t(2 * reach[a] / options.voxel_mm) + 1; };
  return image::grid_of({voxels(0), voxels(1), voxels(2)},
                        Eigen::Translation3d(options.pose * image::Vector(0, -17, 5) - reach) *
                            Eigen::Scaling(options.voxel_mm));
}

/// Fills in the truth of voxel `i` from eight places in it, and returns its matter.
Matter paint_voxel(const AtlasReader& reader, const ScanOptions& options, const image::Vector& centre,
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

}  // namespace

image::Affine turned(double degrees, const image::Vector& axis) {
  return image::Affine(Eigen::AngleAxisd(degrees * std::numbers::pi / 180, axis.normalized()));
}

image::Affine shifted(double x, double y, double z) { return image::Affine(Eigen::Translation3d(x, y, z)); }

image::Vector place_in_atlas(const ScanOptions& options, const image::Vector& posed_back) {
  const image::Vector& p = posed_back;
  const image::Vector waves(std::sin(p.y() / 23 + 1), std::sin(p.z() / 19 + 2), std::sin(p.x() / 21 + 3));
  const image::Vector place = p + options.warp_mm * waves;
  return options.reshape ? options.reshape(place) : place;
}

MadeUpScan make_scan(const ScanOptions& options) {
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
