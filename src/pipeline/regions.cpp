#include "pipeline/regions.hpp"

#include <algorithm>
#include <cmath>

#include "image/resample.hpp"
#include "model/validation.hpp"
#include "stages/regions/background.hpp"
#include "stages/regions/map_motion.hpp"
#include "stages/regions/tabulation.hpp"
#include "stages/stored_map.hpp"
#include "support/text.hpp"

namespace mixel::pipeline {
namespace {

/// These are shares of a map's detail that the anatomy explains. tools/benchmarks/maps_by_region.py measures
/// what maps of the subject, of other people and of no head reach.
constexpr double least_match = 0.15;
constexpr double doubtful_match = 0.3;
constexpr double certain_match = 0.55;
/// The match of a map's mirror image, over its own. A person's folds differ between the sides, so their own
/// map matches far better than its mirror image, however noisy it is. Another person's matches about as well.
constexpr double ratio_of_stranger = 0.85;
constexpr double ratio_of_mirrored = 1.2;

/// A region with more of it in view is not worth a warning.
constexpr double nearly_covered = 0.9;

std::string whole_percent(double share) { return std::to_string(std::lround(100 * share)) + '%'; }

/// The map as floats, with NaN where it saw nothing.
image::Volume seen_part(const ImageView& given, const Grid& result_grid, bool count_zeros) {
  const bool is_placed = given.grid.orientation && result_grid.orientation;
  if (!is_placed && given.grid.size != result_grid.size) {
    throw InputError("bad_geometry", std::string("The map is not on the result's grid, and ") +
                                         (given.grid.orientation ? "the result" : "it") +
                                         " states no orientation, so left cannot be told from right.");
  }
  if (is_placed) model::check_grid(given.grid);
  model::check_image(given, is_placed ? given.grid : result_grid, "the map");
  image::Volume map{is_placed ? given.grid : result_grid, image::floats_of(given)};
  if (!image::is_usable(image::voxel_to_world(map.grid)))
    throw InputError("invalid_input", "The orientation of the map is not finite, or spans no volume.");
  std::ranges::replace_if(
      map.values, [](float value) { return std::isinf(value); }, image::unknown);
  if (!count_zeros) stages::blank_outer_zeros(map);
  if (std::ranges::all_of(map.values, [](float value) { return std::isnan(value); }))
    throw InputError("blank_image", "The map is blank: each of its voxels is 0 or not a number.");
  return map;
}

image::Affine align_map(Queue& queue, const Result& result, const image::Volume& map, RegionTable& table) {
  const auto [motion, if_mirrored] = std::ranges::min(map.grid.size) > 1
                                         ? stages::motion_of_map(queue, result, map)
                                         : stages::MapMotion{{.explained = 0}};
  const std::string match = "the anatomy explains " + whole_percent(motion.explained) + " of its detail";
  if (!(motion.explained >= least_match)) {
    throw InputError("cannot_align",
                     "The map cannot be aligned: however it is moved, " + match +
                         ". Check that it shows this person's brain, and that its header has the right "
                         "axes and voxel size.");
  }
  if (if_mirrored > ratio_of_mirrored * motion.explained) {
    table.notices.push_back({"map_mirrored", "The map's left and right seem to be exchanged: " + match +
                                                 ", but " + whole_percent(if_mirrored) +
                                                 " of its mirror image's. Check the orientation in its "
                                                 "header, and in that of the segmented scan."});
  } else if (motion.explained < doubtful_match ||
             (motion.explained < certain_match && if_mirrored > ratio_of_stranger * motion.explained)) {
    table.notices.push_back({"weak_match", "The map matches the result only weakly: " + match +
                                               ". It may be noisy, misaligned or of another person, so "
                                               "look at the picture."});
  }
  table.match = motion.explained;
  return motion.to_other;
}

/// The share of the grey and white matter that has values.
double coverage_of(const Result& result, const std::vector<float>& values) {
  double seen = 0;
  double all = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (result.labels[i] <= 1) continue;
    ++all;
    if (!std::isnan(values[i])) ++seen;
  }
  return seen / std::max(all, 1.0);
}

void note_coverage(RegionTable& table) {
  std::size_t unseen = 0;
  std::string partly;
  for (const RegionValues& region : table.regions) {
    if (!region.mean && region.volume_ml > 0) ++unseen;
    if (region.mean && region.coverage < nearly_covered)
      partly += (partly.empty() ? "" : ", ") + region.name + " (" + whole_percent(region.coverage) + ')';
  }
  if (table.alignment.coverage > 0.995 && partly.empty()) return;
  std::string message = "The map covers " + whole_percent(table.alignment.coverage) + " of the brain.";
  if (unseen > 0) message += " That leaves " + support::count_of(unseen, "region") + " without values.";
  if (!partly.empty()) message += " These are measured only in part: " + partly + '.';
  table.notices.push_back({"map_covers_part", message,
                           unseen > 0 || !partly.empty() ? Notice::Level::warning : Notice::Level::note});
}

/// Warns if zeros inside the brain were left out, since they may have been values.
void note_zeros(const Result& result, const ImageView& given, const image::Volume& map,
                const image::Affine& motion, const Queue& queue, RegionTable& table) {
  constexpr double negligible_share = 0.02;
  if (table.alignment.coverage > 1 - negligible_share) return;
  const std::vector<float> with_zeros =
      image::resample({given.data, given.type, map.grid}, result.grid, motion, image::Interpolation::linear,
                      image::unknown, queue.workers());
  const double blanked = coverage_of(result, with_zeros) - table.alignment.coverage;
  if (blanked < negligible_share) return;
  table.notices.push_back({"zeros_left_out", "In " + whole_percent(blanked) +
                                                 " of the brain the map has zeros that reach its edge. They "
                                                 "were taken for padding or a mask, and left out."});
}

void divide_by_reference(const RegionValues& reference, RegionTable& table) {
  if (!reference.mean) {
    throw InputError("bad_reference", "The map covers " + whole_percent(reference.coverage) +
                                          " of the reference region, which is too little. Choose another.");
  }
  if (!(*reference.mean > 0)) {
    throw InputError(
        "bad_reference",
        "The map's mean in the reference region is not above 0, so ratios to it have no meaning.");
  }
  if (reference.coverage < nearly_covered) {
    table.notices.push_back(
        {"reference_covered_in_part",
         "The map covers only " + whole_percent(reference.coverage) + " of the reference region."});
  }
  table.reference_mean = reference.mean;
  for (RegionValues& region : table.regions) {
    for (std::optional<double>* figure : {&region.mean, &region.sd, &region.median}) {
      if (*figure) **figure /= *reference.mean;
    }
  }
}

}  // namespace

void check_regions(const Result& result, const RegionOptions& options) {
  if (!result.anatomy)
    throw InputError("no_structures", "The result has no structures, since it was made without an atlas.");
  const std::size_t voxels = result.grid.voxels();
  const std::size_t parcel_voxels = result.anatomy->parcel_labels.size();
  if (result.labels.size() != voxels || result.anatomy->labels.size() != voxels ||
      (parcel_voxels != 0 && parcel_voxels != voxels) || result.fractions.size() != 3 ||
      std::ranges::any_of(result.fractions, [&](const VoxelMap& map) { return map.size() != voxels; }) ||
      std::ranges::all_of(result.labels, [](std::uint8_t label) { return label == 0; })) {
    throw InputError("bad_result", "The result is empty, or lacks the labels or fractions of three tissues.");
  }
  stages::codes_named(*result.anatomy, options.relative_to);
}

RegionTable measure_regions(Queue& queue, const Result& result, const ImageView& given,
                            const RegionOptions& options) {
  const image::Volume map = seen_part(given, result.grid, options.count_zeros);
  const image::Vector centre = stages::centre_of_brain(result);
  RegionTable table;
  if (result.quality && result.quality->verdict == Verdict::fail)
    table.notices.push_back(
        {"result_failed", "The result's verdict is \"fail\", so its regions may be wrong."});
  image::Affine motion = options.align ? align_map(queue, result, map, table) : image::Affine::Identity();
  const bool as_stored =
      image::same_grid(map.grid, result.grid) && stages::is_negligible(motion, centre, result.grid);
  if (as_stored) motion.setIdentity();
  const auto values = std::make_shared<const std::vector<float>>(
      as_stored ? map.values
                : image::resample(map.view(), result.grid, motion, image::Interpolation::linear,
                                  image::unknown, queue.workers()));
  table.alignment = stages::alignment_of(motion, centre, stages::stored_map(values));
  table.alignment.coverage = coverage_of(result, *values);
  if (table.alignment.coverage == 0) {
    throw InputError("no_overlap",
                     "The map has no values within the result's brain, as their headers place them.");
  }
  table.regions = stages::tabulate(result, *values, queue.workers());
  if (!options.count_zeros) note_zeros(result, given, map, motion, queue, table);
  note_coverage(table);
  if (!options.relative_to.empty()) {
    const std::set<int> codes = stages::codes_named(result.anatomy.value(), options.relative_to);
    divide_by_reference(stages::values_in(result, *values, codes), table);
  }
  return table;
}

}  // namespace mixel::pipeline
