#include "extraction/brain_mask.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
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
#include "support/large_vector.hpp"
#include "support/page_reuse.hpp"
#include "support/thread_pool.hpp"

namespace mixel {
namespace extraction {
namespace {

Survey checked_survey(const ImageView& image) {
  if (image.data == nullptr || image.grid.voxels() == 0)
    throw InputError("empty_image", "The image has no voxels.");
  if (!std::ranges::all_of(image.grid.spacing_mm, [](double mm) { return std::isfinite(mm) && mm > 0; }))
    throw InputError("bad_voxel_size",
                     "The image's voxel size is not a positive number of mm. Correct its header.");
  return survey(image);
}

void tell(BrainMask& mask, const Notice& notice) {
  mask.notices.push_back(notice);
  if (notice.level == Notice::Level::note) {
    mask.note = notice.message;
  } else {
    mask.warnings.push_back(notice.message);
  }
}

[[noreturn]] void refuse_brainless() {
  throw InputError("no_brain_found", "The image is not skull-stripped, and no brain was found in it.");
}

[[noreturn]] void refuse_contrast(const std::string& cause) {
  throw InputError(
      "extraction_needs_t1",
      "The image is not skull-stripped, and brain extraction needs a T1-weighted scan: " + cause + ".");
}

BrainMask all_but_background(const ImageView& image, double background) {
  BrainMask mask;
  mask.voxels.resize(image.grid.voxels());
  image.visit([&](const auto* voxels) {
    std::transform(voxels, voxels + mask.voxels.size(), mask.voxels.begin(),
                   [background](double value) { return std::isfinite(value) && value != background; });
  });
  if (std::ranges::find(mask.voxels, 1) == mask.voxels.end())
    throw InputError("empty_image",
                     "The image holds nothing but background. Check that it is the right file.");
  return mask;
}

/// For a test object, which has no brain to find.
BrainMask all_but_air(const Region& object, const Grid& grid) {
  BrainMask mask;
  mask.voxels = to_voxels(as_field(filled(largest_component(object))), grid);
  tell(mask, {"not_a_head",
              "The image shows neither a head nor a stripped brain, so the mask is all that stands out from "
              "the air."});
  return mask;
}

/// Whether the brain is rather where white matter would be darker than its cortex. Muscle in fat looks so in
/// T1 too, but far less clearly than the true white matter shows.
bool looks_inverted(const WhiteMatter& white, float least_cm2) {
  return white.inverted_cm2 > std::max(least_cm2, 0.3F * white.coat_cm2);
}

BrainMask extract_from_head(const ImageView& image, const Survey& surveyed, Contrast contrast,
                            const support::Workers& workers) {
  if (contrast != Contrast::t1) refuse_contrast("another contrast was given");
  const Crew crew(workers);
  const support::PageReuse of_fields(std::size_t{32} << 20);
  auto zeros = support::large_vector_ahead<std::uint8_t>(image.grid.voxels(), workers);
  Field cells = to_cells(image, surveyed);
  const Region object = denoise(cells);
  const WhiteMatter white = find_white_matter(cells, object);
  // A head has several times as much cortex for its volume, even with the shoulders.
  const float least_cm2 = 0.005F * cell_ml * static_cast<float>(count(object));
  if (looks_inverted(white, least_cm2))
    refuse_contrast("its white matter is darker than its cortex, as in T2, PD or FLAIR");
  if (surveyed.subject == Subject::unmasked && white.coat_cm2 < least_cm2)
    return all_but_air(object, image.grid);
  if (white.coat_cm2 == 0) refuse_brainless();
  const FlatHead head = flatten(cells, white.cells);
  if (count(head.white) == 0) refuse_brainless();
  const Region tissue = cut_out_tissue(head);
  Field inside = envelope(head, tissue);
  BrainMask mask;
  mask.extracted = true;
  const Region enclosed = where(inside.box, [&](int i) { return inside[i] > 0.5F; }) & head.in_view;
  for (const Notice& doubt : doubts_about(head, tissue, enclosed)) tell(mask, doubt);
  mask.voxels = to_voxels(inside, image.grid, zeros.get());
  if (std::memchr(mask.voxels.data(), 1, mask.voxels.size()) == nullptr) refuse_brainless();
  return mask;
}

BrainMask whole_brain(const ImageView& image, const Survey& surveyed, Contrast contrast,
                      const support::Workers& workers) {
  if (surveyed.subject != Subject::stripped) return extract_from_head(image, surveyed, contrast, workers);
  BrainMask mask = all_but_background(image, surveyed.background.value_or(0));
  tell(mask,
       {"already_stripped", "The image is already skull-stripped, so the mask is all but its background.",
        Notice::Level::note});
  return mask;
}

}  // namespace

BrainMask mask_for(const ImageView& image, MaskMode mode, Contrast contrast,
                   const support::Workers& workers) {
  if (mode == MaskMode::nonzero) return {};
  const Survey surveyed = checked_survey(image);
  if (mode == MaskMode::brain) return whole_brain(image, surveyed, contrast, workers);
  BrainMask mask;
  if (surveyed.subject != Subject::stripped) {
    mask = extract_from_head(image, surveyed, contrast, workers);
    if (mask.extracted) {
      tell(mask, {"brain_extracted", "The image is a whole head, so the brain was extracted from it.",
                  Notice::Level::note});
    }
  } else if (const double background = surveyed.background.value_or(0); background != 0) {
    mask = all_but_background(image, background);
    tell(mask, {"constant_background",
                "The image's background is a constant other than 0, and was left out of the mask.",
                Notice::Level::note});
  }
  return mask;
}

}  // namespace extraction

bool is_whole_head(const ImageView& image) {
  return extraction::checked_survey(image).subject != extraction::Subject::stripped;
}

BrainMask extract_brain(const ImageView& image, const MaskOptions& options) {
  return choose_mask(image, MaskMode::brain, options);
}

BrainMask choose_mask(const ImageView& image, MaskMode mode, const MaskOptions& options) {
  support::ThreadPool pool(support::useful_threads(options.threads));
  return extraction::mask_for(image, mode, options.contrast, {pool, options.cancel});
}

}  // namespace mixel
