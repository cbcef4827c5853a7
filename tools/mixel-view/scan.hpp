#pragma once

#include <filesystem>
#include <vector>

#include "mixel/io/subject.hpp"
#include "voxel_axes.hpp"

namespace mixel::view {

/// The intensities that run from black to white.
struct GreyWindow {
  double level = 0.5;
  double width = 1;
};

/// One subject's images, with any masks.
struct Scan {
  Scan(io::SubjectFiles sources, const CancelToken& cancel);

  const std::filesystem::path& path() const { return files.images.front(); }

  io::SubjectFiles files;
  io::Subject subject;
  /// Of the first image, whose grid the views show.
  VoxelAxes voxel_axes;
  /// For each image, one that covers all but the outliers.
  std::vector<GreyWindow> greys;
};

}  // namespace mixel::view
