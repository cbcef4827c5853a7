#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "segmenter.hpp"

namespace mixel::view {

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
std::uint32_t lesion_colour();

/// What is painted over the image. Lesions are part of each but the last.
enum class Overlay { tissues, structures, parcels, thickness, lesions, corrections };

/// One slice, with a pixel for each voxel from the subject's lower left, as 0xffRRGGBB.
struct Slice {
  std::vector<std::uint32_t> pixels;
  /// The overlay's colours, where 0 is none, if it is to be outlined. It is then not in `pixels`.
  std::vector<std::uint32_t> outlined;
};

/// What the three views show, and how.
struct Scene {
  std::shared_ptr<const Scan> scan;
  /// The last that was finished, or null.
  std::shared_ptr<const Segmentation> done;
  /// Its tissues, or those of a run in progress; or null.
  std::shared_ptr<const Labels> labels;
  /// A ChangedLesion::Kind in each voxel, or null.
  std::shared_ptr<const Labels> changed;
  /// The user's corrections, of which `done` may not yet follow the latest.
  Corrections corrections;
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
  bool outlines = false;
  /// Puts the subject's right on the left of the screen.
  bool radiological = false;

  /// Moves the cursor, and brings it into a view that is zoomed.
  void go_to(const Place& place);
  /// Centres the scan, with its usual window.
  void reset_view();

  /// On the first image's grid; nothing while it has yet to be brought there.
  std::optional<ImageView> image(std::size_t index) const;
  /// With its usual window. The first is shown in place of one that cannot be.
  void show_channel(std::size_t index);
  const GreyWindow& usual_grey() const { return scan->greys[channel]; }

  /// Null while the rounds of a run are shown, too.
  const Result* result() const;
  bool has(Overlay kind) const;
  Overlay shown_overlay() const;
  /// The code of a voxel's structure with the latest corrections, or 0 outside the brain. The result must
  /// have structures.
  std::uint8_t structure_at(std::size_t voxel) const;

  /// The slice through the cursor.
  Slice slice(Plane plane) const;
};

}  // namespace mixel::view
