#pragma once

#include <array>
#include <optional>

#include "image/trilinear.hpp"
#include "image/volume.hpp"
#include "network/classes.hpp"
#include "network/work.hpp"
#include "stages/pose.hpp"

namespace mixel::stages {

/// An image, with what the networks need of it.
struct Scan {
  Scan(const ImageView& image, std::optional<double> constant_background, const support::Workers& workers);

  ImageView view;
  image::Limits limits;
  /// The value of voxels that show nothing: a stripped image's background, or else the darkest.
  float background;
  /// Its overview.
  image::Volume cells;
};

/// Each class's share of cells of about 2 mm, in a box around the brain.
using Labelling = network::Answer<network::Shares>;

/// The voxels that the labeller reads, for a brain that `to_subject` takes MNI coordinates to.
Grid labeller_box(const image::Affine& to_subject);

/// Runs the labeller on the brain that lies there.
Labelling label(const Scan& scan, const Pose& pose, network::Work& work, const support::Workers& workers);

/// The lesions' share of each cell, as the mean of the labeller's answers to the brain and to its mirror
/// image. They differ most where it is unsure. `upright` is the first of those, or null if it has not been
/// asked.
std::vector<std::uint8_t> lesion_shares(const Scan& scan, const Pose& pose, const Labelling* upright,
                                        network::Work& work, const support::Workers& workers);

/// A weight for each class.
using ClassWeights = std::array<float, network::class_count>;

/// In each cell, the mean weight of its classes.
image::Volume weighted_map(const Labelling& labelling, const ClassWeights& weights,
                           const support::Workers& workers);

/// Calls `visit(shares, value, cell)` for every other cell along each axis that the image has a voxel at.
template <class Visit>
void for_each_sample(const Labelling& labelling, const ImageView& image, Visit visit) {
  const auto& size = labelling.grid.size;
  const auto& extent = image.grid.size;
  const image::PointMap to_voxel(image::voxel_to_world(image.grid).inverse() *
                                 image::voxel_to_world(labelling.grid));
  const image::Point end = image::point_of(extent) + image::Point(0, 0, 0, 1);
  image.visit([&](const auto* voxels) {
    for (std::size_t z = 0; z < size[2]; z += 2) {
      for (std::size_t y = 0; y < size[1]; y += 2) {
        for (std::size_t x = 0; x < size[0]; x += 2) {
          const std::array cell{x, y, z};
          const image::Point voxel = to_voxel(image::point_of(cell)) + 0.5F;
          if (!((voxel >= 0).all() && (voxel < end).all())) continue;
          const std::size_t index =
              (std::size_t(voxel[2]) * extent[1] + std::size_t(voxel[1])) * extent[0] + std::size_t(voxel[0]);
          visit(labelling.cells[(z * size[1] + y) * size[0] + x], static_cast<float>(voxels[index]), cell);
        }
      }
    }
  });
}

}  // namespace mixel::stages
