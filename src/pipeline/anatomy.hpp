#pragma once

#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "engine/run.hpp"
#include "mixel/pipeline.hpp"
#include "pipeline/context.hpp"
#include "stages/align/subject.hpp"
#include "stages/find/labelling.hpp"
#include "stages/lesions/marks.hpp"
#include "stages/register/atlas_registration.hpp"

namespace mixel::pipeline {

/// The lesions of a fit, with the mask that they were found in.
struct FoundLesions {
  stages::LesionMarks marks;
  std::shared_ptr<const model::Layout> layout;
};

/// What the networks have found in a subject's images, before any tissue is fitted.
struct Findings {
  const stages::Sighting& sighting;
  /// One a channel.
  std::vector<Contrast> contrasts;
  std::vector<stages::TissueLevels> levels;
  stages::Gathered classes;
  /// Those of the fit without corrections. They stand, so that a change of the mask leaves them alone.
  std::optional<FoundLesions> lesions;
};

/// The atlas's registration to a subject, at each of its steps.
struct Registered {
  registration::Deformation coarse;
  registration::Deformation fine;
  /// From register_folds(), if the parcels are wanted.
  stages::Folds folds;
};

/// A fit whose parameters are found, with all that naming its voxels needs. Copies share their images.
struct Converged {
  engine::Checkpoint fit;
  /// From sample_atlas().
  DeviceImage places;
  /// From seen_in_mask(). Only the parcels need it.
  DeviceImage seen;
  /// As in stages::Gathered.
  DeviceImage contenders;
};

/// Readies the host's memory for the maps of that brain.
void expect_maps(engine::ResultMemory& memory, const engine::Brain& brain, const PipelineOptions& options);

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
  FoundLesions lesions() const { return {marks_.value(), run_.value().brain().layout}; }
  /// Fits it to the end. Without `keep_seen`, the device is rid of Converged::seen before that.
  Converged converge(const registration::Deformation& fine, bool keep_seen);

 private:
  bool has_t1() const;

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
  DeviceImage appearance_;
};

}  // namespace mixel::pipeline
