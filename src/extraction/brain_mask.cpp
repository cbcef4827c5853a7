#include "mixel/brain_mask.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "extraction/envelope.hpp"
#include "extraction/flat_head.hpp"
#include "extraction/morphology.hpp"
#include "extraction/plausibility.hpp"
#include "extraction/resample.hpp"
#include "extraction/survey.hpp"
#include "extraction/tissue.hpp"
#include "extraction/white_matter.hpp"
#include "mixel/error.hpp"

namespace mixel {
namespace extraction {
namespace {

Survey checked_survey(const ImageView& image) {
  if (image.data == nullptr || image.grid.voxels() == 0) throw InputError("The image has no voxels.");
  if (!std::ranges::all_of(image.grid.spacing_mm, [](double mm) { return std::isfinite(mm) && mm > 0; }))
    throw InputError("The image's voxel size is not a positive number of mm. Correct its header.");
  return survey(image);
}

[[noreturn]] void refuse(const std::string& cause) {
  throw InputError(
      cause + " Pass a brain mask with --mask FILE, or use --mask nonzero to segment the image as it is.");
}

[[noreturn]] void refuse_contrast(const std::string& cause) {
  refuse("The image is not skull-stripped, and brain extraction needs a T1-weighted scan: " + cause + ".");
}

BrainMask all_but_background(const ImageView& image, double background) {
  BrainMask mask;
  mask.voxels.resize(image.grid.voxels());
  image.visit([&](const auto* voxels) {
    std::transform(voxels, voxels + mask.voxels.size(), mask.voxels.begin(),
                   [background](double value) { return std::isfinite(value) && value != background; });
  });
  if (std::ranges::find(mask.voxels, 1) == mask.voxels.end())
    throw InputError("The image holds nothing but background. Check that it is the right file.");
  return mask;
}

/// For a test object, which has no brain to find.
BrainMask all_but_air(const Region& object, const Grid& grid, unsigned threads) {
  BrainMask mask;
  mask.voxels = to_voxels(as_field(filled(largest_component(object))), grid, threads);
  mask.warnings.emplace_back(
      "The image shows neither a head nor a stripped brain, so the mask is all that stands out from the air. "
      "To choose another, use --mask FILE or --mask nonzero.");
  return mask;
}

/// Whether the brain is rather where white matter would be darker than its cortex. Muscle in fat looks so in
/// T1 too, but far less clearly than the true white matter shows.
bool looks_inverted(const WhiteMatter& white, float least_cm2) {
  return white.inverted_cm2 > std::max(least_cm2, 0.3F * white.coat_cm2);
}

BrainMask extract_from_head(const ImageView& image, const Survey& surveyed, const MaskOptions& options) {
  if (options.contrast != Contrast::t1) refuse_contrast("another contrast was given");
  const auto checkpoint = [&] { options.cancel.throw_if_cancelled(); };
  checkpoint();
  const Field cells = denoised(to_cells(image, surveyed, options.threads));
  const Region object = foreground(cells);
  checkpoint();
  const WhiteMatter white = find_white_matter(cells, object, options.threads);
  // A head has several times as much cortex for its volume, even with the shoulders.
  const float least_cm2 = 0.005F * cell_ml * static_cast<float>(count(object));
  if (looks_inverted(white, least_cm2))
    refuse_contrast("its white matter is darker than its cortex, as in T2, PD or FLAIR");
  if (surveyed.subject == Subject::unmasked && white.coat_cm2 < least_cm2)
    return all_but_air(object, image.grid, options.threads);
  const std::string not_found = "The image is not skull-stripped, and no brain was found in it.";
  if (white.coat_cm2 == 0) refuse(not_found);
  checkpoint();
  const FlatHead head = flatten(cells, white.cells);
  if (count(head.white) == 0) refuse(not_found);
  checkpoint();
  const Region tissue = cut_out_tissue(head);
  checkpoint();
  Field inside = envelope(head, tissue);
  BrainMask mask;
  mask.extracted = true;
  mask.warnings =
      doubts_about(head, tissue, where(inside.box, [&](int i) { return inside[i] > 0.5F; }) & head.in_view);
  mask.voxels = to_voxels(inside, image.grid, options.threads);
  if (std::ranges::find(mask.voxels, 1) == mask.voxels.end()) refuse(not_found);
  return mask;
}

}  // namespace
}  // namespace extraction

bool is_whole_head(const ImageView& image) {
  return extraction::checked_survey(image).subject != extraction::Subject::stripped;
}

BrainMask extract_brain(const ImageView& image, const MaskOptions& options) {
  const extraction::Survey surveyed = extraction::checked_survey(image);
  if (surveyed.subject != extraction::Subject::stripped)
    return extraction::extract_from_head(image, surveyed, options);
  BrainMask mask = extraction::all_but_background(image, surveyed.background.value_or(0));
  mask.note = "The image is already skull-stripped, so the mask is all but its background.";
  return mask;
}

BrainMask choose_mask(const ImageView& image, MaskMode mode, const MaskOptions& options) {
  if (mode == MaskMode::nonzero) return {};
  if (mode == MaskMode::brain) return extract_brain(image, options);
  const extraction::Survey surveyed = extraction::checked_survey(image);
  BrainMask mask;
  if (surveyed.subject != extraction::Subject::stripped) {
    mask = extraction::extract_from_head(image, surveyed, options);
    if (mask.extracted)
      mask.note = "The image is a whole head, so the brain was extracted from it (--mask auto).";
  } else if (const double background = surveyed.background.value_or(0); background != 0) {
    mask = extraction::all_but_background(image, background);
    mask.note = "The image's background is a constant other than 0, and was left out of the mask.";
  }
  return mask;
}

}  // namespace mixel
