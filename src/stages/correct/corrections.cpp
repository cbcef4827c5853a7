#include "stages/correct/corrections.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "image/affine.hpp"
#include "mixel/corrections.hpp"
#include "model/validation.hpp"

namespace mixel::stages {
namespace {

using VoxelMotion = Eigen::Matrix<int, 3, 4>;

[[noreturn]] void refuse_grid() {
  throw InputError(
      "corrections_misplaced",
      "The corrections do not lie on the first image's voxels, so they were drawn on another scan or "
      "were resampled. Only the order and the direction of their axes may differ, and they may be cropped.");
}

/// From the labels' voxels to the grid's. Labels cannot be interpolated, so each must fall on a voxel.
VoxelMotion motion_onto(const Grid& grid, const Grid& labels) {
  if (!grid.orientation || !labels.orientation) {
    if (grid.size != labels.size) refuse_grid();
    return VoxelMotion::Identity();
  }
  // Editors store an affine in single precision, or as a quaternion.
  constexpr double most_miss = 0.1;
  const Eigen::Matrix<double, 3, 4> exact = image::voxel_map(labels, grid).matrix().topRows<3>();
  const Eigen::Matrix<double, 3, 4> whole = exact.array().round();
  if (!(whole.leftCols<3>() * whole.leftCols<3>().transpose()).isIdentity()) refuse_grid();
  for (int corner = 0; corner < 8; ++corner) {
    Eigen::Vector4d voxel = Eigen::Vector4d::UnitW();
    for (int a = 0; a < 3; ++a) voxel[a] = (corner >> a & 1) * double(labels.size[a] - 1);
    const Eigen::Vector3d there = whole * voxel;
    if (!((exact * voxel - there).norm() < most_miss)) refuse_grid();
    for (int a = 0; a < 3; ++a) {
      if (there[a] < 0 || there[a] >= double(grid.size[a])) refuse_grid();
    }
  }
  return whole.cast<int>();
}

std::uint8_t known_code(double value, const atlas::Regions& regions) {
  // A file with a scale factor misses whole numbers by a little.
  constexpr double rounding = 0.01;
  const double code = std::round(value);
  const bool is_known =
      code == uncorrected || code == not_brain ||
      std::ranges::any_of(regions.structures, [&](const Structure& each) { return each.code == code; });
  if (is_known && std::abs(value - code) < rounding) return static_cast<std::uint8_t>(code);
  std::ostringstream message;
  message << "The corrections hold the value " << value
          << ", which is no structure's code. A voxel may be 0 to leave it to "
          << "mixel, a code from the table of the structures, or 255 to take it out of the brain.";
  throw InputError("unknown_correction", message.str());
}

}  // namespace

Corrections read_corrections(const Grid& grid, const ImageView& labels, const atlas::Regions& regions) {
  model::check_image(labels, labels.grid, "the corrections");
  const VoxelMotion motion = motion_onto(grid, labels.grid);
  const auto [width, height, depth] = labels.grid.size;
  Corrections found;
  labels.visit([&, width = width, height = height, depth = depth](const auto* values) {
    for (std::size_t row = 0; row < height * depth; ++row, values += width) {
      // Most rows are empty, which this loop finds quickly because it does not stop early.
      std::uint8_t any = 0;
      for (std::size_t x = 0; x < width; ++x) any |= std::uint8_t{values[x] != 0};
      for (std::size_t x = 0; x < width && any != 0; ++x) {
        const std::uint8_t code = values[x] != 0 ? known_code(values[x], regions) : uncorrected;
        if (code == uncorrected) continue;
        const Eigen::Vector3i voxel =
            motion * Eigen::Vector4i(int(x), int(row % height), int(row / height), 1);
        found.push_back(
            {std::uint32_t((voxel[2] * grid.size[1] + voxel[1]) * grid.size[0] + voxel[0]), code});
      }
    }
  });
  std::ranges::sort(found, {}, &Correction::index);
  return found;
}

void refuse_corrections_without_atlas() {
  throw InputError(
      "corrections_need_atlas",
      "Corrections name structures, so they need the atlas, which was not wanted or does not fit this scan.");
}

}  // namespace mixel::stages
