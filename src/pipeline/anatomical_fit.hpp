#pragma once

#include <optional>
#include <vector>

#include "mixel/pipeline.hpp"
#include "pipeline/context.hpp"
#include "registration/deformation.hpp"
#include "stages/find.hpp"

namespace mixel::pipeline {

/// What the networks have found in a subject's images, before any tissue is fitted.
struct Findings {
  /// In the first image.
  std::optional<stages::Sighting> first;
  /// The lesions' share of each cell of that labelling, as a FLAIR shows them; empty without one.
  std::vector<std::uint8_t> flair_lesions;
  /// One a channel.
  std::vector<Contrast> contrasts;
  std::vector<stages::TissueLevels> levels;
};

/// Registers the atlas, and fits the model with its priors and the network's. `input` is on one grid. Gives
/// nothing if the brain proves unlike the atlas's. It leaves the registration in `deformation`.
std::optional<Result> fit_anatomy(const Input& input, const Findings& findings,
                                  registration::Deformation& deformation, const PipelineOptions& options,
                                  const Context& context);

}  // namespace mixel::pipeline
