#pragma once

#include <future>
#include <optional>
#include <vector>

#include "engine/run.hpp"
#include "mixel/pipeline.hpp"
#include "pipeline/context.hpp"
#include "stages/align/subject.hpp"
#include "stages/correct/corrections.hpp"
#include "stages/cortex/thickness.hpp"
#include "stages/lesions/marks.hpp"
#include "stages/name/structures.hpp"
#include "stages/register/atlas_registration.hpp"

namespace mixel::pipeline {

/// What the networks have found in a subject's images, before any tissue is fitted.
struct Findings {
  const stages::Sighting& sighting;
  /// One a channel.
  std::vector<Contrast> contrasts;
  std::vector<stages::TissueLevels> levels;
  stages::Gathered classes;
  /// The lesions that an earlier fit found in the same mask, which need not be looked for again.
  std::optional<stages::LesionMarks> lesions;
};

/// The atlas's registration to a subject, at each of its steps.
struct Registered {
  registration::Deformation coarse;
  registration::Deformation fine;
  /// From register_folds(), if the parcels are wanted.
  stages::Folds folds;
};

/// A fit with all that follows from it, while that is still on the device.
struct Outcome {
  engine::Fitted fitted;
  /// Packed shares of lesion. They are empty if none were given or looked for.
  DeviceImage lesions = {};
  /// These two are unset without an atlas.
  std::optional<stages::Named> named = {};
  registration::Deformation deformation = {};
  /// If the thickness is wanted: its maps, or why the images cannot give it.
  std::optional<stages::PooledColumns> thickness = {};
  std::optional<std::string> against_thickness = {};
};

/// The fit of the model with the atlas's priors and the network's. The atlas is registered between its steps,
/// so that several visits can share that. It keeps references to its arguments.
class AnatomyFit {
 public:
  /// The host begins to lay the mask out, while the device is free to register.
  AnatomyFit(const stages::Subject& subject, const engine::Selection& mask, Findings findings,
             const PipelineOptions& options, engine::ResultMemory& memory, const Context& context);

  /// Fits the model under the network's priors alone, and finds the lesions. Returns the image to register.
  DeviceImage begin(const registration::Deformation& coarse);
  /// They are known after begin().
  const std::optional<stages::LesionMarks>& lesions() const { return marks_; }
  /// Fits it to the end, and names the structures. The mask must hold the corrected voxels that are brain.
  Outcome finish(const Registered& registered, const stages::Corrections& corrections);

 private:
  bool has_t1() const;
  void study_cortex(const DeviceImage& places, const stages::Folds& folds, Outcome& outcome);

  const stages::Subject& subject_;
  const engine::Selection& mask_;
  Findings findings_;
  const PipelineOptions& options_;
  const Options model_;
  engine::ResultMemory& memory_;
  const Context& context_;
  std::future<model::Layout> laying_out_;

  std::optional<engine::Run> run_;
  std::optional<stages::LesionMarks> marks_;
  DeviceImage seen_;
  DeviceImage forced_;
  DeviceImage appearance_;
};

}  // namespace mixel::pipeline
