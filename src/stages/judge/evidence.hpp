#pragma once

#include <optional>
#include <vector>

#include "atlas/atlas.hpp"
#include "engine/run.hpp"
#include "mixel/result.hpp"
#include "registration/displacement.hpp"
#include "stages/find/contrast.hpp"

namespace mixel::judge {

/// One of the subject's images.
struct Channel {
  /// As it was fitted, and as Subject::originals has it.
  DeviceImage fitted;
  DeviceImage original;
  /// The voxels of the mask where it saw nothing. It is null for the first image.
  const model::BitMask* unseen = nullptr;
  /// The value of the original where it is blank, besides NaN.
  float blank = NAN;
  /// Unset without an atlas, and the fit's means then serve.
  std::optional<stages::TissueLevels> levels = {};
};

/// What a verdict rests on.
struct Evidence {
  const engine::Fitted& fitted;
  /// From engine::describe(), with its contrasts and whether it was extracted.
  const Result& result;
  std::vector<Channel> channels;
  /// Packed shares of lesion, or empty.
  DeviceImage lesions = {};
  bool whole_head = false;
  /// Null unless the user gave the mask.
  const model::BitMask* given_mask = nullptr;
  /// These five are unset where the result was made without an atlas.
  const Atlas* atlas = nullptr;
  DeviceImage atlas_tissues = {};
  registration::Deformation deformation = {};
  DeviceImage labelling = {};
  std::vector<model::Run> unexplained = {};
};

}  // namespace mixel::judge
