#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "network/classes.hpp"
#include "stages/find/overview.hpp"
#include "stages/find/pose.hpp"

// A labelling is the labeller's answer: an image of network::Shares in cells of about 2 mm, around the brain.
namespace mixel::stages {

/// The voxels that the labeller reads, for a brain that `to_subject` takes MNI coordinates to.
Grid labeller_box(const image::Affine& to_subject);

/// The overview that the locator and the labeller begin with.
DeviceImage network_overview(Queue& queue, const Scan& scan);

/// Runs the labeller on the brain that lies there. `cells` is the scan's network_overview().
DeviceImage label(Queue& queue, const Scan& scan, const image::Volume& cells, const Pose& pose);

/// A sum over the classes of a cell.
struct Weighing {
  /// What a whole cell of each class counts for.
  std::array<float, SHARE_BYTES> weights{};
  float added = 0;
  /// If this image of floats is given, the sum is at most it times the gain.
  DeviceImage ceiling = {};
  float ceiling_gain = 1;
};

DeviceImage weigh_classes(Queue& queue, const DeviceImage& labelling, const Weighing& weighing);

/// The first cell of a cube of eight.
struct CellSummary {
  enum Tissue { csf, gm, wm, dura };

  /// Which of those fills most of it, and that tissue's share.
  std::uint16_t tissue;
  std::uint16_t share;
  /// Its share outside the cavity of the skull, and the whole cube's inside.
  std::uint16_t outside;
  std::uint16_t cavity_of_cube;
};

/// Every other cell of a labelling along each axis.
struct CellSummaries {
  Grid grid;
  std::vector<CellSummary> cells;
};

CellSummaries summarise(Queue& queue, const DeviceImage& labelling);

/// A scan's nearest voxel to each cell. It is NaN beyond the scan's view, and where that is not finite.
DeviceImage view_at(Queue& queue, const Grid& cells, const DeviceImage& scan);

/// The same for the summaries' cells, on the host.
std::vector<float> values_at(Queue& queue, const CellSummaries& summaries, const DeviceImage& scan);

/// A labelling as the later stages read it.
struct Gathered {
  /// BYTE_MAPS bytes in each cell, in the order of shared::SeenMap.
  DeviceImage seen;
  /// In each cell, a bit for each class that fills enough of it to outvote the atlas.
  DeviceImage contenders;
};

/// A FLAIR's two labellings: of the brain, and of its mirror image. They differ most where the labeller is
/// unsure.
struct FlairLabellings {
  DeviceImage upright = {};
  DeviceImage mirrored = {};
  /// A FLAIR beside the first image, at each cell. It is NaN where the FLAIR saw nothing.
  DeviceImage view = {};
};

/// The lesions are the mean of the FLAIR's, if those are given, wherever the FLAIR saw anything.
Gathered gather_classes(Queue& queue, const DeviceImage& labelling, bool is_stripped,
                        const FlairLabellings& flair);

}  // namespace mixel::stages
