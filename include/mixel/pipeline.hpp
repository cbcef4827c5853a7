#pragma once

#include <memory>
#include <optional>

#include "mixel/brain_mask.hpp"
#include "mixel/options.hpp"

namespace mixel {

class Atlas;

/// What Engine::analyse does.
struct PipelineOptions {
  /// Its `contrast` is not used.
  Options model;
  /// Of the first channel. Unset, it is recognised from the image. Without an atlas, a stripped image is a
  /// T1.
  std::optional<Contrast> contrast;
  /// Where there is no Input::mask.
  MaskMode mask = MaskMode::by_image;
  /// Input::priors, or classes other than three, also leave the atlas out.
  bool use_atlas = true;
  /// Null: the built-in one.
  std::shared_ptr<const Atlas> atlas;
  /// Whether to correct for motion between the channels, or to trust their orientations.
  bool align = true;
  /// Whether to look for white-matter lesions, where there is an atlas and no Input::lesions.
  bool find_lesions = true;

  /// Further maps for the Result.
  bool keep_parcels = false;
  bool keep_standard_space = false;
  bool keep_filled = false;
  /// The parcels are then kept too.
  bool keep_thickness = false;

  bool wants_atlas(bool with_priors) const { return use_atlas && !with_priors && model.classes == 3; }
};

}  // namespace mixel
