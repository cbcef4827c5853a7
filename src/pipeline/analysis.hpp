#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pipeline/naming.hpp"
#include "stages/judge/evidence.hpp"
#include "stages/lesions/lesions.hpp"

namespace mixel::pipeline {

/// The stages from one visit's images to its Result. Each keeps in the Groundwork what the later ones need.
class Analysis {
 public:
  /// It keeps references to its arguments.
  Analysis(const Input& given, const PipelineOptions& options, const Context& context);

  /// Goes on from an earlier analysis of the same images, with the corrections of `given`. It leaves its fit
  /// in `earlier`.
  Analysis(Kept& earlier, const Input& given, const PipelineOptions& options, const Context& context);

  /// All of the stages, for a visit by itself. `kept` is filled if the atlas fits.
  Result run(std::optional<Kept>* kept = nullptr);
  /// The stages after the groundwork, for an analysis that goes on from an earlier one.
  Result refit() { return deliver(conclude(nullptr, work_.registered)); }
  /// The same without the verdict.
  Result preview();

  // Visits that are fitted jointly take these steps side by side.

  /// Plans the analysis from what the networks saw, finds the mask and aligns the further images.
  const Plan& decide(std::optional<stages::Sighting> sighting);
  /// The plan must use the atlas.
  std::unique_ptr<AnatomyFit> start_fit(bool may_refit = false);
  /// Ends a fit that has begun. If it is null, or the corrections change the mask, another takes its place.
  Outcome conclude(std::unique_ptr<AnatomyFit> fit, const Registered& registered);
  Result deliver(const Outcome& outcome);

  const stages::Scan& scan() const { return work_.scan; }
  const stages::Subject& subject() const { return work_.subject; }
  const stages::Sighting& sighting() const { return work_.sighting.value(); }
  /// These two are known after start_fit().
  const std::vector<Contrast>& contrasts() const { return work_.contrasts; }
  const std::vector<stages::TissueLevels>& levels() const { return work_.levels; }

 private:
  void choose_mask();
  void align();
  void gather_findings();
  std::unique_ptr<AnatomyFit> new_fit();
  Converged converge(std::unique_ptr<AnatomyFit> fit, const Registered& registered);
  Result describe(const Outcome& outcome) const;
  /// Gives nothing if the brain proves unlike the atlas's.
  std::optional<Outcome> fit_anatomy(std::optional<Kept>* kept);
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
  engine::ResultMemory memory_;
  Groundwork work_;
  stages::Corrections corrections_;
  /// It is null unless a refit may follow.
  Kept* kept_ = nullptr;
};

}  // namespace mixel::pipeline
