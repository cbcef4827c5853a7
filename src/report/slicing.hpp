#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "mixel/io/geometry.hpp"
#include "mixel/voxel_map.hpp"

namespace mixel::report {

/// In the order of the world axes that they cut: right, anterior, superior.
enum class Plane { sagittal, coronal, axial };

/// A picture's pixels as voxels of the volume. Superior or anterior is up; the subject's right, or in a
/// sagittal slice the nose, is on the right.
struct Slice {
  int width = 0;
  int height = 0;
  double pixel_width_mm = 1;
  double pixel_height_mm = 1;
  /// The world coordinate of its centre, along the axis that it cuts.
  double position_mm = 0;
  std::ptrdiff_t top_left = 0;
  std::ptrdiff_t column_step = 0;
  std::ptrdiff_t row_step = 0;

  std::size_t voxel(int x, int y) const { return top_left + x * column_step + y * row_step; }
};

/// The voxels of a slice, row by row.
template <class Pixel, class Voxel, class Convert>
std::vector<Pixel> gather(const Slice& slice, const Voxel* voxels, const Convert& convert) {
  std::vector<Pixel> pixels(static_cast<std::size_t>(slice.width) * slice.height);
  Pixel* out = pixels.data();
  for (int y = 0; y < slice.height; ++y) {
    const Voxel* row = voxels + slice.voxel(0, y);
    for (std::ptrdiff_t x = 0, step = slice.column_step, width = slice.width; x < width; ++x) {
      *out++ = convert(row[x * step]);
    }
  }
  return pixels;
}

/// The same of a map, where `wanted` is not 0. The other pixels are 0.
std::vector<float> gather(const Slice& slice, const VoxelMap& map, const std::vector<std::uint8_t>& wanted);

/// Cuts slices through the labelled part of a volume, along the voxel axes that lie nearest to the
/// anatomical ones. Nothing is interpolated.
class Slicer {
 public:
  /// Writes 0 for each of a row's labels that does not count, and 1 for the others.
  using Filter = std::function<void(std::span<const std::uint8_t> labels, std::uint8_t* kept)>;

  Slicer(const io::Geometry& geometry, const std::vector<std::uint8_t>& labels, const Filter& filter = {});

  /// Up to `count` slices at even steps through the brain, with a margin around it. They skip voxels as
  /// needed to stay within `max_pixels` a side.
  std::vector<Slice> slices(Plane plane, int count, int max_pixels) const;

  /// A voxel's place along the axis that the plane cuts, from the left, the back or the bottom.
  int level_of(std::size_t voxel, Plane plane) const;
  Slice slice_at(int level, Plane plane, int max_pixels) const;
  /// Where a voxel lies in a slice of that plane, in pixels from the top left corner.
  std::array<double, 2> place_in(const Slice& slice, std::size_t voxel, Plane plane) const;

 private:
  /// A voxel axis, counted in the direction of its world axis.
  struct WorldAxis {
    int size = 0;
    double spacing_mm = 1;
    std::ptrdiff_t stride = 0;
    /// The labelled voxels lie from `first` to `last`.
    int first = 0;
    int last = 0;
    double brain_centre_mm = 0;
    double step_mm = 1;
  };

  std::array<WorldAxis, 3> axes_;
  /// The leftmost, rearmost and lowest voxel.
  std::ptrdiff_t corner_ = 0;
};

}  // namespace mixel::report
