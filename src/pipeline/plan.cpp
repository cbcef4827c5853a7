#include "pipeline/plan.hpp"

#include <algorithm>
#include <cmath>

namespace mixel::pipeline {
namespace {

/// No scanner's couch leaves a head turned this far from the axes that the header gives it.
constexpr double doubtful_turn_degrees = 60;

/// Scans without an agent have up to 0.06, and painted ones with it 0.29 or more.
constexpr double enhanced_dura = 0.18;

std::optional<Objection> objection_to_atlas(const Grid& grid, const stages::Sighting* sighting) {
  if (!grid.orientation)
    return Objection{"the image's header gives no orientation, so left cannot be told from right"};
  if (std::ranges::min(grid.size) < 4) return Objection{"the image has too few slices"};
  if (sighting == nullptr) return Objection{"the image does not look like a human head or brain", true};
  const std::optional<std::string> cause = stages::objection_to(*sighting);
  return cause ? std::optional(Objection{*cause}) : std::nullopt;
}

}  // namespace

Plan::Plan(const Input& given, const PipelineOptions& options, const stages::Survey& surveyed,
           const stages::Sighting* sighting)
    : uses_atlas(options.wants_atlas(!given.priors.empty())),
      contrast(options.contrast.value_or(Contrast::t1)),
      is_head(sighting != nullptr && sighting->surroundings == stages::Surroundings::head) {
  const Grid& grid = given.channels[0].grid;
  // Without an atlas, a stripped image must be segmented as if the networks had not seen it.
  if (!uses_atlas && surveyed.subject == stages::Shows::large && !is_head) sighting = nullptr;
  if (sighting != nullptr) recognise(stages::contrast_of(sighting->levels), options);
  if (const double turn = sighting != nullptr && grid.orientation ? sighting->pose.turn_degrees() : 0;
      turn >= doubtful_turn_degrees) {
    notices.push_back({"orientation_doubtful",
                       "The head lies " + std::to_string(std::lround(turn)) +
                           " degrees from where the image's header says, so the header's axes are probably "
                           "wrong, and left and right may be exchanged. Convert the scan again from DICOM."});
  }
  if (const auto objection = objection_to_atlas(grid, sighting); uses_atlas && objection)
    give_up_atlas(*objection);
  if (uses_atlas && contrast == Contrast::t1 && sighting->bright_dura > enhanced_dura) {
    notices.push_back({"contrast_agent",
                       "The dura and the sinuses are brighter than white matter, so the image was probably "
                       "made after a contrast agent. Compare its volumes only with those of like scans.",
                       Notice::Level::note});
  }
  // Where the atlas does not apply, the labeller is too unsure to trim a stripped image.
  if (!uses_atlas && !stages::needs_sighting(options.mask, surveyed)) sighting = nullptr;
  if (!given.mask) mask = stages::mask_method(options.mask, surveyed, sighting);
}

void Plan::give_up_atlas(const Objection& objection) {
  if (objection.is_no_brain) {
    notices.push_back({"not_a_brain",
                       "No human brain was recognised in the image. It shows something else, or is no MR "
                       "scan, or is too damaged to use."});
  }
  notices.push_back(
      {"atlas_does_not_fit", "The atlas could not be used, because " + objection.cause +
                                 ". The tissues are from intensities alone, and there are no structures."});
  uses_atlas = false;
}

void Plan::recognise(Contrast seen, const PipelineOptions& options) {
  contrast = options.contrast.value_or(seen);
  const std::string title = stages::contrast_title(seen);
  if (seen != contrast) {
    notices.push_back(
        {"contrast_contradicted", "The image looks like a " + title + ", but was segmented as the " +
                                      stages::contrast_title(contrast) + " that it was said to be."});
  } else if (!options.contrast && seen != Contrast::t1) {
    notices.push_back(
        {"contrast_recognised", "The image was recognised as a " + title + '.', Notice::Level::note});
  }
}

}  // namespace mixel::pipeline
