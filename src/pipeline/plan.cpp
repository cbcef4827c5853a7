#include "pipeline/plan.hpp"

#include <algorithm>
#include <cmath>

namespace mixel::pipeline {
namespace {

/// No scanner's couch leaves a head turned this far from the axes that the header gives it.
constexpr double doubtful_turn_degrees = 60;

std::optional<std::string> objection_to_atlas(const Grid& grid, const stages::Sighting* sighting) {
  if (!grid.orientation) return "the image's header gives no orientation, so left cannot be told from right";
  if (std::ranges::min(grid.size) < 4) return "the image has too few slices";
  if (sighting == nullptr) return "the image does not look like a human head or brain";
  return stages::objection_to(*sighting);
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
  // Where the atlas does not apply, the labeller is too unsure to trim a stripped image.
  if (!uses_atlas && !stages::needs_sighting(options.mask, surveyed)) sighting = nullptr;
  if (!given.mask) mask = stages::mask_method(options.mask, surveyed, sighting);
}

void Plan::give_up_atlas(const std::string& cause) {
  notices.push_back(
      {"atlas_does_not_fit", "The atlas could not be used, because " + cause +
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
