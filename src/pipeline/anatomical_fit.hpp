#pragma once

#include <optional>
#include <vector>

#include "atlas/atlas.hpp"
#include "mixel/pipeline.hpp"
#include "pipeline/context.hpp"
#include "registration/deformation.hpp"

namespace mixel::pipeline {

/// What is known of a subject before its tissues are.
struct Bearings {
  /// One a channel.
  std::vector<Contrast> contrasts;
  /// An affine, or for an image whose tissues are hard to tell without the atlas, a displacement too.
  registration::Deformation deformation;
  bool displaced = false;
  /// As Options::start_means; empty to take them from the histogram.
  std::vector<double> start_means;
};

/// The EM and the registration, each improving the other. `input` is on one grid. Gives nothing if the brain
/// proves unlike the atlas's. It leaves the final deformation in `bearings`.
std::optional<Result> fit_anatomy(const Input& input, Bearings& bearings, const Atlas& atlas,
                                  const PipelineOptions& options, const Context& context);

}  // namespace mixel::pipeline
