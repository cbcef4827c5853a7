#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "segmenter.hpp"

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

std::uint32_t colour_of(const Structure& structure);

/// What is painted over the image. Lesions are part of each.
enum class Overlay { tissues, structures, parcels, thickness, lesions };

/// What the three views show, and how.
struct Scene {
  std::shared_ptr<const Scan> scan;
  /// The last that was finished, or null.
  std::shared_ptr<const Segmentation> done;
  /// Its tissues, or those of a run in progress; or null.
  std::shared_ptr<const Labels> labels;
  /// A ChangedLesion::Kind in each voxel, or null.
  std::shared_ptr<const Labels> changed;
  Place cursor{};
  /// The point in the middle of the views, in voxels from the volume's corner.
  std::array<double, 3> centre{};
  double zoom = 1;
  /// The image that is shown, and its window.
  std::size_t channel = 0;
  GreyWindow grey;
  /// Alternates a further image with the first.
  bool checkerboard = false;
  Overlay overlay = Overlay::structures;
  double opacity = 0.4;
  bool show_labels = true;
  /// Puts the subject's right on the left of the screen.
  bool radiological = false;

  /// Centres the scan, with its usual window.
  void reset_view();

  /// On the first image's grid; nothing while it has yet to be brought there.
  std::optional<ImageView> image(std::size_t index) const;
  /// With its usual window. The first is shown in place of one that cannot be.
  void show_channel(std::size_t index);
  const GreyWindow& usual_grey() const { return scan->greys[channel]; }

  /// Null during a preview too.
  const Result* result() const;
  bool has(Overlay kind) const;
  Overlay shown_overlay() const { return has(overlay) ? overlay : Overlay::tissues; }

  /// The slice through the cursor as 0xffRRGGBB, a pixel a voxel, from the subject's lower left.
  std::vector<std::uint32_t> slice(Plane plane) const;
};

}  // namespace mixel::view
