#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "../../cl_kernels/register/parameters.h"
#include "compute/queue.hpp"
#include "image/affine.hpp"
#include "image/trilinear.hpp"

namespace mixel::registration {

/// Cubic cells along the world's axes, from `low` up to `high`, and REACH more at each face.
Grid lattice(const image::Vector& low, const image::Vector& high, double cell_mm);

/// Two grids of such cells as kernels take them: of each, its first cell in mm and its cells a mm, and then
/// its size.
compute::Float16 lattice_pair(const Grid& first, const Grid& second);

/// How far a cell moves along x, y and z, and a spare, in STEPS_PER_MM.
using Shift = std::array<std::int16_t, 4>;

/// A smooth motion of space, as images of Shifts. Beyond a lattice its faces go on.
struct Displacement {
  /// Without this, nothing moves.
  DeviceImage whole = {};
  /// Empty, or a finer level that overrules the whole where it reaches.
  DeviceImage part = {};

  /// A kernel takes the whole, this and lattices().
  const DeviceImage& finest() const { return part ? part : whole; }
  compute::Float16 lattices() const { return lattice_pair(whole.grid, finest().grid); }
};

/// From a subject's world to an atlas's: the inverse of an affine, and then a displacement.
struct Deformation {
  image::Affine affine_to_subject = image::Affine::Identity();
  Displacement displacement = {};

  /// From the voxels of a subject's grid to the places that are displaced.
  image::Affine from_voxels(const Grid& grid) const {
    return affine_to_subject.inverse() * image::voxel_to_world(grid);
  }
};

/// Evenly spaced places, in mm.
struct Line {
  image::Point start;
  image::Point step;
};

/// A copy of a displacement on the host, for the references and for maps that are worked out as they are
/// read.
class HostDisplacement {
 public:
  /// Of a displacement that has never left the host, as a reference's.
  explicit HostDisplacement(const Displacement& displacement);
  HostDisplacement(Queue& queue, const Displacement& displacement);

  /// These are in mm.
  image::Point displaced(const image::Point& place) const;
  /// The place that is displaced to there.
  image::Point source_of(const image::Point& target) const;
  /// One axis of the shifts at the places of a line, from number `first` on.
  void shifts_along(const Line& line, int first, int axis, std::span<float> out) const;

 private:
  struct Level {
    explicit Level(const DeviceImage& level);

    image::Point cell_of(const image::Point& place) const { return (place - origin) * cells_per_mm; }
    void shifts_along(const Line& line, int first, int axis, std::span<float> out) const;
    /// The range of a line's places that lie in the lattice.
    std::pair<int, int> crossing(const Line& line, int first, int end) const;

    DeviceImage image;
    const Shift* shifts;
    image::Trilinear cells;
    image::Point origin;
    float cells_per_mm;
  };

  Eigen::Matrix3f slopes_at(const image::Point& place) const;

  std::optional<Level> whole_;
  std::optional<Level> part_;
};

}  // namespace mixel::registration
