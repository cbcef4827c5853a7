#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "scan.hpp"

namespace mixel::view {

using Labels = std::vector<std::uint8_t>;

/// In the order of the anatomical axes that they cut.
enum class Plane { sagittal, coronal, axial };

/// The anatomical axes that run through a plane, to its right and to its top.
struct PlaneAxes {
  int through;
  int across;
  int up;
};
PlaneAxes axes_of(Plane plane);

/// As 0xffRRGGBB, for a label from 1. They are the report's colours.
std::uint32_t label_colour(int label);

/// What the three views show, and how.
struct Scene {
  std::shared_ptr<const Scan> scan;
  /// On the scan's grid, or null.
  std::shared_ptr<const Labels> labels;
  Place cursor{};
  /// The point in the middle of the views, in voxels from the volume's corner.
  std::array<double, 3> centre{};
  double zoom = 1;
  GreyWindow grey;
  double opacity = 0.4;
  bool show_labels = true;
  /// Puts the subject's right on the left of the screen.
  bool radiological = false;

  /// Centres the scan, with its usual window.
  void reset_view();

  /// The slice through the cursor as 0xffRRGGBB, a pixel a voxel, from the subject's lower left.
  std::vector<std::uint32_t> slice(Plane plane) const;
};

}  // namespace mixel::view
