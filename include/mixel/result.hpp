#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mixel/anatomy.hpp"
#include "mixel/devices.hpp"
#include "mixel/image.hpp"
#include "mixel/notice.hpp"
#include "mixel/options.hpp"
#include "mixel/profile.hpp"
#include "mixel/quality.hpp"
#include "mixel/voxel_map.hpp"

namespace mixel {

struct TissueClass {
  /// "CSF", "GM" and "WM" for three classes, else "1" to "K".
  std::string name;
  /// Of the pure tissue after bias correction, in the input's units; one value a channel.
  std::vector<double> mean;
  std::vector<double> sd;
  /// The sum of the tissue's fractions.
  double volume_ml = 0;
};

/// How a further channel was brought onto the first one's grid.
struct Alignment {
  /// From a point of the head in the first channel's world to the same point in this channel's.
  Orientation motion{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  /// The size of that motion, at the brain's centre.
  double translation_mm = 0;
  double rotation_degrees = 0;
  /// The share of the mask that the channel sees.
  double coverage = 1;
  /// The channel on Result::grid; NaN where it sees nothing.
  VoxelMap image;
};

/// The learned prior that found the anatomy.
struct NetworkInfo {
  std::string name;
  std::string version;
};

/// The fitted parameters, in a form that only serves Control::warm_start.
struct Fit;

struct Result {
  Grid grid;
  /// 0 outside the mask, else 1 + the class with the largest fraction.
  std::vector<std::uint8_t> labels;
  /// Each class's share of the voxel: they sum to 1 in the mask and are 0 outside.
  std::vector<VoxelMap> fractions;
  /// With Options::keep_posteriors: the probability that each class is the voxel's main tissue.
  std::vector<VoxelMap> posteriors;
  /// With Options::keep_bias, one a channel: input - origin = (corrected - origin) x bias, with the origin in
  /// `intensity_origin`. It is 1 outside the mask.
  std::vector<VoxelMap> bias;
  /// With Options::keep_corrected, one a channel. It is 0 outside the mask.
  std::vector<VoxelMap> corrected;

  std::vector<TissueClass> classes;
  /// Estimated standard deviation of the noise, one value a channel.
  std::vector<double> noise_sd;
  /// The MRF weight that was used.
  double smoothing = 0;
  int iterations = 0;
  bool converged = false;
  /// What Options::tolerance is compared with, for each round.
  std::vector<double> changes;
  std::vector<std::string> warnings;

  DeviceInfo device;
  Profile profile;
  std::shared_ptr<const Fit> fit;

  /// Each of `warnings` with its code, and the decisions that were taken for the user.
  std::vector<Notice> notices;
  /// For each channel, the intensity taken for no signal: 0, unless the image has lost it, as a z-scored one
  /// has.
  std::vector<double> intensity_origin;

  // The rest is set by Engine::analyse alone.

  /// One a channel.
  std::vector<Contrast> contrasts;
  /// Whether the brain was cut out of a whole head.
  bool extracted = false;
  /// One for each channel after the first.
  std::vector<Alignment> alignments;
  /// Unset without an atlas, and where it could not fit.
  std::optional<Anatomy> anatomy;
  /// Unset if none were looked for or given.
  std::optional<Lesions> lesions;
  std::optional<Quality> quality;
  /// Unset if no network was run.
  std::optional<NetworkInfo> network;
  /// Unset if there is none, and without an atlas.
  std::optional<Unexplained> unexplained;
  /// How many voxels Input::corrections decided. Unset if none were given.
  std::optional<std::size_t> corrected_voxels;
};

}  // namespace mixel
