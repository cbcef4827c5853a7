#include "stages/judge/limits.hpp"

#include <cmath>
#include <string_view>

namespace mixel::judge {
namespace {

/// A measure is bad beyond `check`, on the side where `fail` lies.
struct Limit {
  const char* measure;
  int roles;
  double check;
  double fail;
  Kind kind;
  const char* code;
  /// The measure replaces "{}", or as a percentage "{%}".
  std::string_view message;
};

constexpr double never = INFINITY;
constexpr int t1 = thin_t1 | thick_t1;
constexpr int any = t1 | not_t1 | further;
/// The volumes follow the finest detail of a thin T1, and less of these.
constexpr int coarse = any - thin_t1;

constexpr std::string_view too_small =
    "The brain measures only {} ml. Unless it is an infant's, for which the model is not made, the voxel "
    "size in the header is wrong or the mask holds only a part of it.";
constexpr std::string_view too_large =
    "{} ml is too much for a human brain. The mask holds more than the brain, or the voxel size in the "
    "header is wrong.";
constexpr std::string_view noisy =
    "{image} is so noisy that single voxels are unreliable, though large volumes may still be right. Use a "
    "scan with more signal if you need the maps.";
constexpr std::string_view ghosted =
    "{image} has ghosts of the head in the air around it, as motion leaves them. Look for ripples in the "
    "brain, and repeat the scan if they are strong.";
constexpr std::string_view thick =
    "{image} has slices {} mm thick, more than the cortex, which biases the volumes. Compare them only with "
    "those of like scans, or use a 3D scan.";
constexpr std::string_view blended =
    "{image} has thick slices in which GM and WM blend, which biases the volumes. Compare them only with "
    "those of like scans, or use a 3D scan.";
constexpr std::string_view lopsided =
    "The volume of {part} is {%} below that of the other side. Look whether its outline follows the image.";
constexpr std::string_view ambiguous =
    "GM and WM are hard to tell apart by their intensities. Check that their border follows the image.";
constexpr std::string_view blurred =
    "{image} is blurred, as by smoothing or resampling, so thin structures are lost. Use the scan as it came "
    "from the scanner.";
constexpr std::string_view rippled =
    "{image} has ripples or stripes in its white matter, as motion or a fault of the scanner leaves them. "
    "Use another scan if they are strong.";
constexpr std::string_view shaded =
    "{image} has more shading than the bias field could remove. Compare the borders of the tissues in its "
    "brightest and darkest regions, and correct the shading first if they differ.";
constexpr std::string_view too_little_white =
    "There is too little WM for a brain of this shape. Check that the border of GM and WM follows the image.";
constexpr std::string_view too_much_white =
    "There is too much WM for a brain of this shape. Check that the border of GM and WM follows the image.";

using enum Kind;

/// docs/quality.md says how they were chosen.
constexpr Limit limits[] = {
    {"grey_levels", any, 32, 12, fault, "few_grey_levels",
     "{image} has only {} grey levels in the brain, so it is a label map or was stored coarsely. Use the "
     "original scan."},
    {"saturated", any, 0.14, 0.18, fault, "saturated",
     "{image} is saturated: {%} of the brain has its highest intensity, which shifts the borders of the "
     "tissues. Export the scan again without clipping."},
    {"slice_jump", any, 2.5, never, fault, "damaged_slices",
     "{image} has slices that are blank, noisy or out of place, such as one through {part}. Export or "
     "convert the scan again, and check that no file of it is damaged."},
    {"slice_break", any, 1.8, never, fault, "damaged_slices",
     "{image} breaks off between two slices through {part}, so slices are missing, repeated or shifted. "
     "Export or "
     "convert the scan again."},
    {"out_of_view", any, 0.015, 0.1, fault, "brain_cut_off",
     "{%} of the brain lies outside the field of view, so the volumes are those of a part. Use a scan that "
     "covers it all."},
    {"unseen_wm", any, 0.03, never, fault, "channel_covers_part",
     "{image} does not show {%} of the white matter. The first image alone served there, so the lesions of "
     "that part may be fewer or smaller."},
    {"blank_region", any, 0.5, never, fault, "part_missing",
     "The image is blank in {part}, so no volume counts that part. A tool may have removed it with the skull "
     "or the face. Use the original scan."},
    {"blank_structure", any, 0.45, never, fault, "part_missing",
     "The image is blank in {%} of {part}, so its volume is wrong. Use the original scan."},
    {"tissue_beyond_mask", any, 0.01, 0.1, fault, "mask_cuts_brain",
     "The mask leaves out {%} of the brain's tissue, most of all in {part}. It is too tight, or out of "
     "place."},
    {"blank", any, 0.04, 0.3, fault, "mask_too_wide",
     "{%} of the mask is blank, which is taken for CSF and turns real CSF into GM. The mask does not belong "
     "to this stripped image, or its dark end is clipped."},
    {"stray_tissue", any, 0.02, 0.1, fault, "mask_too_wide",
     "{%} of the GM and WM lies where the atlas has none. The mask probably holds dura, bone or scalp."},
    {"dark_region", any, 0.25, never, fault, "signal_lost",
     "{image} has almost no signal in {part}, as near metal or a dead element of the coil. Do not use the "
     "volumes or the lesions of that part."},
    {"mask_ml", any, 2200, 2700, fault, "brain_too_large", too_large},
    {"brain_ml", any, 1800, 2200, fault, "brain_too_large", too_large},
    {"brain_ml", any, 750, 350, fault, "brain_too_small", too_small},
    {"mask_ml", any, 750, 350, fault, "brain_too_small", too_small},
    {"stretch", any, 1.28, never, fault, "distorted",
     "The brain is far longer one way than a human's. Check the voxel size in the header."},

    {"noise", any, 0.25, never, artefact, "noisy", noisy},
    {"noise", unaided, 0.15, never, artefact, "noisy", noisy},
    {"blur_mm", thin_t1, 3.2, never, artefact, "blurred", blurred},
    {"smoothness", coarse, 7.2, never, artefact, "blurred", blurred},
    {"ripple", thin_t1, 0.11, 0.16, artefact, "motion_or_stripes", rippled},
    {"ripple", unaided_thin_t1, 0.06, never, artefact, "motion_or_stripes", rippled},
    {"ripple", coarse, 0.18, never, artefact, "motion_or_stripes", rippled},
    {"ghosts", any, 0.22, never, artefact, "motion", ghosted},
    {"shading", thin_t1, 0.122, 0.2, artefact, "uneven_tissues", shaded},
    {"shading", coarse, 0.125, never, artefact, "uneven_tissues", shaded},

    {"ripple", thin_t1, 0.085, never, faint_artefact, "motion_or_stripes", rippled},
    {"ghosts", any, 0.15, never, faint_artefact, "motion", ghosted},

    {"unexplained_ml", any, 0, never, disease, "unexplained_tissue",
     "{} ml in {part} look like neither healthy brain nor a white-matter lesion, and no volume counts them. "
     "This may be a tumour, an infarct, a cavity or an artefact."},

    {"voxel_mm", t1, 3.5, never, protocol, "thick_slices", thick},
    {"voxel_mm", not_t1 | unaided, thin_slice_mm, never, protocol, "thick_slices", thick},
    {"ambiguity", thick_t1, 0.9, never, protocol, "thick_slices", blended},
    {"blur_mm", thick_t1, 3, never, protocol, "thick_slices", blended},
    {"voxel_mm", further, 5.5, never, protocol, "thick_slices",
     "{image} has slices {} mm thick, which hide small lesions and blur large ones. Compare the lesions only "
     "with those of like scans."},

    {"bare_wm", any, 0.09, 0.7, sign, "mask_cuts_brain",
     "WM lies bare at the mask's surface, where cortex should cover it. The mask is too tight or shifted, or "
     "the image was stripped too tightly."},
    {"blank_tissue", any, 0.03, never, sign, "part_missing",
     "{%} of the brain's tissue is blank, so the volumes are too small. Use the original scan."},
    {"doubt", any, 0.28, 0.32, sign, "doubtful_anatomy",
     "The network is unsure of this brain's anatomy, most of all in {part}. Compare the labels with the "
     "image there."},
    {"disagreement", any, 0.38, never, sign, "doubtful_anatomy",
     "The intensities and the network disagree about the tissues in {part}. Compare the labels with the "
     "image there."},
    {"asymmetry", any, 0.2, never, sign, "asymmetric",
     "There is much less tissue in {part} than on the other side. Look whether the image shows the same."},
    {"structure_asymmetry", t1, 0.4, never, sign, "asymmetric", lopsided},
    {"structure_asymmetry", not_t1, 0.5, never, sign, "asymmetric", lopsided},
    {"excess_wm", any, -0.075, -0.1, sign, "too_little_wm", too_little_white},
    {"wm_share", any, 0.33, 0.25, sign, "too_little_wm", too_little_white},
    {"excess_wm", any, 0.09, 0.15, sign, "too_much_wm", too_much_white},
    {"wm_share", any, 0.55, 0.62, sign, "too_much_wm", too_much_white},
    {"ambiguity", t1, 2.2, never, sign, "poor_contrast", ambiguous},
    {"ambiguity", not_t1 | unaided, 1.6, never, sign, "poor_contrast", ambiguous},
};

/// With one decimal, if it is small.
std::string number(double value) {
  const long tenths = std::lround(10 * value);
  if (tenths >= 100 || tenths % 10 == 0) return std::to_string(std::lround(value));
  return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10);
}

}  // namespace

std::vector<Finding> beyond_limits(const Measures& measures, int roles) {
  std::vector<Finding> findings;
  for (const Limit& limit : limits) {
    const auto found = measures.find(limit.measure);
    if ((limit.roles & roles) == 0 || found == measures.end()) continue;
    const double value = found->second.value;
    const auto beyond = [&](double bound) {
      return limit.fail > limit.check ? value > bound : value < bound;
    };
    if (!beyond(limit.check)) continue;
    const std::string message = filled_in(filled_in(std::string(limit.message), "{}", number(value)), "{%}",
                                          number(100 * value) + '%');
    findings.push_back({beyond(limit.fail) ? Verdict::fail : Verdict::check,
                        {limit.code, message},
                        limit.kind,
                        limit.measure,
                        found->second,
                        limit.kind == artefact ? value / limit.check : 0});
  }
  return findings;
}

std::string filled_in(std::string message, std::string_view gap, const std::string& words) {
  if (const std::size_t at = message.find(gap); at != std::string::npos)
    message.replace(at, gap.size(), words);
  return message;
}

}  // namespace mixel::judge
