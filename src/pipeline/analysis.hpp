#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pipeline/anatomy.hpp"
#include "pipeline/plan.hpp"
#include "stages/judge/evidence.hpp"
#include "stages/lesions/lesions.hpp"

namespace mixel::pipeline {

/// The stages from one visit's images to its Result. Each keeps in a member what the later ones need.
class Analysis {
 public:
  /// It keeps references to its arguments.
  Analysis(const Input& given, const PipelineOptions& options, const Context& context);

  /// All of the stages, for a visit by itself.
  Result run();

  // Visits that are fitted jointly take these steps side by side.

  /// Plans the analysis from what the networks saw, finds the mask and aligns the further images.
  const Plan& decide(std::optional<stages::Sighting> sighting);
  /// The plan must use the atlas.
  std::unique_ptr<AnatomyFit> start_fit();
  Result deliver(const Outcome& outcome);

  const stages::Scan& scan() const { return scan_; }
  const stages::Subject& subject() const { return subject_; }
  const stages::Sighting& sighting() const { return sighting_.value(); }
  /// These two are known after start_fit().
  const std::vector<Contrast>& contrasts() const { return contrasts_; }
  const std::vector<stages::TissueLevels>& levels() const { return levels_; }

 private:
  void choose_mask();
  void align();
  Findings findings();
  /// Gives nothing if the brain proves unlike the atlas's.
  std::optional<Outcome> fit_anatomy();
  Outcome fit_by_intensity();
  bool is_unrecognised_t2(const Result& result) const;
  void doubt_lesions();
  void add_contrasts(Result& result) const;
  judge::Evidence evidence_of(const Outcome& outcome, const Result& result) const;
  void collect(const Outcome& outcome, Result& result);
  void add_lesions(stages::DescribedLesions described, const Outcome& outcome, Result& result);
  void add_decisions(const Outcome& outcome, Result& result) const;

  const Input& given_;
  const PipelineOptions& options_;
  const Context& context_;
  Queue& queue_;
  stages::Subject subject_;
  engine::ResultMemory memory_;
  const stages::Scan scan_;
  const bool runs_networks_;
  std::optional<stages::Sighting> sighting_;
  std::optional<Plan> plan_;
  std::optional<engine::Selection> selection_;
  /// The user's mask, before anything was left out of it.
  std::optional<model::BitMask> given_mask_;
  BrainMask about_mask_;
  std::optional<Notice> about_lesions_;
  std::optional<stages::SliceGains> gains_;
  /// These two have one for each channel, once the labeller has told them.
  std::vector<Contrast> contrasts_;
  std::vector<stages::TissueLevels> levels_;
  std::vector<model::Run> unexplained_;
};

}  // namespace mixel::pipeline
