#include "pipeline/naming.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/cortex.hpp"
#include "stages/correct/forcing.hpp"
#include "stages/cortex/shades.hpp"
#include "stages/fit/priors.hpp"

namespace mixel::pipeline {
namespace {

/// A correction reaches one voxel farther through the MRF with each of these, and with the final E-step.
constexpr int sweeps_after_forcing = 2;

/// A corrected voxel seldom looks like its tissue, so it is forced only once the parameters are found.
engine::Fitted forced_fit(engine::Checkpoint fit, const DeviceImage& forced, const Options& options,
                          const Context& context) {
  if (forced) {
    fit.brain.priors = stages::force_priors(context.queue, fit.brain.strips, forced,
                                            context.atlas().vote.values<shared::Vote>()[0], fit.brain.priors);
  }
  return engine::settle(context.queue, fit, forced ? sweeps_after_forcing : 0, options.keep_posteriors);
}

struct CortexSources {
  DeviceImage places;
  DeviceImage seen;
  DeviceImage forced;
  const stages::Folds& folds;
};

void study_cortex(CortexSources sources, const Groundwork& work, const PipelineOptions& options,
                  const Context& context, Outcome& outcome) {
  Queue& queue = context.queue;
  const stages::AtlasViews& atlas = context.atlas();
  const ops::Strips& strips = outcome.fitted.brain.strips;
  stages::Named& named = outcome.named.value();
  std::optional<int> t1;
  if (const auto found = std::ranges::find(work.contrasts, Contrast::t1); found != work.contrasts.end())
    t1 = int(found - work.contrasts.begin());
  const stages::CortexBox box(strips);
  const auto places_in = [&](const registration::Displacement& hemisphere) {
    return stages::sample_atlas(queue, strips, atlas, {outcome.deformation.affine_to_subject, hemisphere},
                                {});
  };
  stages::Cortex cortex;
  cortex.ribbon = stages::paint_ribbon(queue, box,
                                       {stages::cortex_shades(queue, outcome.fitted, t1),
                                        outcome.fitted.maps.fractions,
                                        std::exchange(sources.seen, {}),
                                        named.cortex,
                                        sources.places,
                                        {places_in(sources.folds[0]), places_in(sources.folds[1])},
                                        atlas.vote,
                                        atlas.roles,
                                        atlas.territories,
                                        sources.forced});
  cortex.feet = stages::spread_feet(queue, box, stages::seed_feet(queue, box, cortex.ribbon));
  stages::vote_parcels(queue, box, cortex, atlas.vote, stages::unparcelled_region(atlas.atlas->regions),
                       named);
  if (options.keep_thickness)
    outcome.against_thickness = objection_to_thickness(work.subject, t1, outcome.fitted.outcome);
  if (options.keep_thickness && !outcome.against_thickness) {
    outcome.thickness = stages::pool_columns(queue, box, cortex, stages::measure_columns(queue, box, cortex),
                                             named.cortex, options.keep_standard_space);
  }
  context.timeline.end_stage("cortex");
}

}  // namespace

Outcome name_anatomy(Converged converged, const Groundwork& work, const Registered& registered,
                     const stages::Corrections& corrections, const PipelineOptions& options,
                     const Context& context) {
  const stages::AtlasViews& atlas = context.atlas();
  const DeviceImage forced =
      stages::forced_regions(converged.fit.brain.strips, corrections, atlas.atlas->regions);
  Outcome outcome{.fitted = forced_fit(std::move(converged.fit), forced, options.model, context),
                  .deformation = registered.fine};

  context.timeline.report("naming structures", 0.9);
  outcome.named = stages::name_voxels(
      context.queue,
      {outcome.fitted.brain.strips, outcome.fitted.maps, converged.places, work.sighting->labelling,
       converged.contenders, atlas.vote, atlas.territories, forced},
      wants_parcels(options));
  const int of_lesions = atlas.atlas->regions.codes[PART_REGIONS][0].structure;
  if (work.subject.lesions || options.find_lesions ||
      std::ranges::count(corrections, of_lesions, &stages::Correction::code) > 0)
    outcome.lesions = outcome.named->lesions;
  context.timeline.end_stage("structures");
  if (wants_parcels(options))
    study_cortex({converged.places, std::move(converged.seen), forced, registered.folds}, work, options,
                 context, outcome);
  return outcome;
}

}  // namespace mixel::pipeline
