#pragma once

#include <vector>

#include "mixel/result.hpp"
#include "model/bit_mask.hpp"
#include "stages/find/slices.hpp"

namespace mixel::stages {

/// Throws InputError unless the options are in range, and the images suit them and can be brought onto one
/// grid.
void check_subject(const Input& given, const Options& options);

/// Then throws InputError if the first image is blank or no scan, as far as that can be told before a mask is
/// found.
void check_first_content(const Input& given, const Options& options);

/// One subject's images, as they are brought onto the first one's grid, and what the user should hear of
/// that. The images are as ops::scan_of() gives them, and are empty where none was given.
struct Subject {
  /// Takes the first channel, and brings the mask, the priors and the lesions to it by their headers.
  Subject(const Input& given, const support::Workers& workers);

  const Grid& grid() const { return channels[0].grid; }

  /// Divides the first channel by the gains.
  void level_slices(const SliceGains& gains);

  /// Without `align` their headers are trusted, and with `measure` their motion is still found. Throws
  /// InputError for an image that cannot be of the same head.
  void add_further_channels(Queue& queue, const Input& given, const model::BitMask& selected, bool align,
                            bool measure);

  std::vector<DeviceImage> channels;
  /// For each further channel, its own voxels as floats, with NaN where it saw nothing. Its orientation puts
  /// its head where the first one's is. The first is `channels[0]` as it was given.
  std::vector<DeviceImage> originals;
  /// For each channel, the voxels of the mask where it saw nothing and was filled in. The first has no words.
  std::vector<model::BitMask> unseen{1};
  DeviceImage mask;
  DeviceImage lesions;
  std::vector<DeviceImage> priors;
  std::vector<Notice> notices;
  std::vector<Alignment> alignments;
};

}  // namespace mixel::stages
