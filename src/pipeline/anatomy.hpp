#pragma once

#include <optional>
#include <vector>

#include "engine/run.hpp"
#include "mixel/pipeline.hpp"
#include "pipeline/context.hpp"
#include "stages/align/subject.hpp"
#include "stages/name/structures.hpp"

namespace mixel::pipeline {

/// What the networks have found in a subject's images, before any tissue is fitted.
struct Findings {
  const stages::Sighting& sighting;
  /// One a channel.
  std::vector<Contrast> contrasts;
  std::vector<stages::TissueLevels> levels;
  stages::Gathered classes;
};

/// A fit with all that follows from it, while that is still on the device.
struct Outcome {
  engine::Fitted fitted;
  /// Packed shares of lesion. They are empty if none were given or looked for.
  DeviceImage lesions = {};
  /// These two are unset without an atlas.
  std::optional<stages::Named> named = {};
  registration::Deformation deformation = {};
};

/// Registers the atlas, fits the model with its priors and the network's, and names the structures. Gives
/// nothing if the brain proves unlike the atlas's.
std::optional<Outcome> fit_anatomy(const stages::Subject& subject, const engine::Selection& mask,
                                   Findings findings, const PipelineOptions& options,
                                   engine::ResultMemory& memory, const Context& context);

}  // namespace mixel::pipeline
