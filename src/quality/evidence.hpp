#pragma once

#include "atlas/atlas.hpp"
#include "mixel/result.hpp"
#include "registration/deformation.hpp"

namespace mixel::quality {

/// What a verdict rests on.
struct Evidence {
  /// On the result's grid.
  const Input& input;
  const Result& result;
  bool whole_head = false;
  /// Null where the result was made without one; `deformation` then means nothing.
  const Atlas* atlas = nullptr;
  const registration::Deformation& deformation;
};

}  // namespace mixel::quality
