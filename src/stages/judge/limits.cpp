#include "stages/judge/limits.hpp"

#include <cmath>
#include <string_view>

namespace mixel::judge {
namespace {

/// A measure is bad beyond `check`, on the side where `fail` lies.
struct Limit {
  const char* measure;
  double check;
  double fail;
  const char* code;
  /// The measure replaces "{}", or as a percentage "{%}".
  std::string_view message;
};

constexpr double never = INFINITY;

constexpr std::string_view too_small =
    "The brain measures only {} ml. Unless it is an infant's, for which the model is not made, the voxel "
    "size in the header is wrong or the mask holds only a part of it.";
constexpr std::string_view too_large =
    "{} ml is too much for a human brain. The mask holds more than the brain, or the voxel size in the "
    "header is wrong.";
constexpr std::string_view too_little_white =
    "There is too little WM for a brain of this shape. Look for stripes, motion or shading in the image, and "
    "check its contrast.";
constexpr std::string_view too_much_white =
    "There is too much WM for a brain of this shape. Look for lost cortex or clipped intensities, and check "
    "the image's contrast.";

/// docs/quality.md says how they were chosen.
constexpr Limit limits[] = {
    {"grey_levels", 32, 12, "few_grey_levels",
     "The brain has only {} grey levels, so this is a label map or a coarsely stored image. Use the original "
     "scan."},
    {"saturated", 0.05, 0.15, "saturated",
     "The image is saturated: {%} of the brain has its highest intensity, which shifts the border of GM and "
     "WM. Export the scan again without clipping."},
    {"ghosts", 0.25, 0.35, "motion",
     "Ghosts of the head lie in the air around it, as motion leaves them. Look for ripples in the brain, and "
     "repeat the scan if they are strong."},
    {"out_of_view", 0.02, 0.1, "brain_cut_off",
     "{%} of the brain lies outside the field of view, so the volumes are those of a part. Use a scan that "
     "covers it all."},
    {"mask_ml", 2200, 2700, "brain_too_large", too_large},
    {"brain_ml", 1800, 2200, "brain_too_large", too_large},
    {"brain_ml", 750, 350, "brain_too_small", too_small},
    {"mask_ml", 750, 350, "brain_too_small", too_small},
    {"stretch", 1.28, never, "distorted",
     "The brain is far longer one way than a human's. Check the voxel size in the header."},
    {"voxel_mm", 2.6, never, "thick_slices",
     "The slices are {} mm thick, more than the cortex, which biases the volumes. Compare them only with "
     "those of like scans, or use a 3D scan."},
    {"blank", 0.04, 0.3, "mask_too_wide",
     "{%} of the mask is blank, which is taken for CSF and turns real CSF into GM. The mask does not belong "
     "to this stripped image, or its dark end is clipped."},
    {"bare_wm", 0.09, 0.7, "mask_cuts_brain",
     "WM lies bare at the mask's surface, where cortex should cover it. The mask is too tight or shifted, or "
     "a part of the brain is missing."},
    {"stray_tissue", 0.02, 0.1, "mask_too_wide",
     "{%} of the GM and WM lies where the atlas has none. The mask probably holds dura, bone or scalp."},
    {"blur_mm", 2.6, never, "blurred",
     "The image is blurred, by motion, smoothing or resampling, so thin WM and cortex are lost. Use the "
     "original scan, or repeat it."},
    {"ripple_mm", 0.7, 1.4, "motion_or_stripes",
     "The WM is so uneven that its border is uncertain by {} mm. Look for ripples from motion, or for "
     "stripes, and repeat the scan if they are strong."},
    {"patchiness", 0.11, 0.18, "uneven_tissues",
     "Some regions have too much WM and others too little. Look for a coil's shading or lost signal, and "
     "correct strong shading first."},
    {"asymmetry", 0.2, never, "asymmetric",
     "One side has much less tissue than the other in one region. Unless the patient has, look for lost "
     "signal, as near metal, or a gap in the mask."},
    {"excess_wm", -0.04, -0.1, "too_little_wm", too_little_white},
    {"wm_share", 0.33, 0.25, "too_little_wm", too_little_white},
    {"excess_wm", 0.09, 0.15, "too_much_wm", too_much_white},
    {"wm_share", 0.55, 0.62, "too_much_wm", too_much_white},
    {"ambiguity", 1.6, never, "poor_contrast",
     "GM and WM are hard to tell apart by their intensities. Check that it is an MR scan with good contrast, "
     "such as a T1, and free of motion."},
};

/// With one decimal, if it is small.
std::string number(double value) {
  const long tenths = std::lround(10 * value);
  if (tenths >= 100 || tenths % 10 == 0) return std::to_string(std::lround(value));
  return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10);
}

std::string filled_in(std::string message, double value) {
  if (const std::size_t at = message.find("{}"); at != std::string::npos)
    message.replace(at, 2, number(value));
  if (const std::size_t at = message.find("{%}"); at != std::string::npos)
    message.replace(at, 3, number(100 * value) + '%');
  return message;
}

}  // namespace

std::vector<Finding> beyond_limits(const std::map<std::string, double>& measures) {
  std::vector<Finding> findings;
  for (const Limit& limit : limits) {
    const auto found = measures.find(limit.measure);
    if (found == measures.end()) continue;
    const double value = found->second;
    const auto beyond = [&](double bound) {
      return limit.fail > limit.check ? value > bound : value < bound;
    };
    if (!beyond(limit.check)) continue;
    findings.push_back({beyond(limit.fail) ? Verdict::fail : Verdict::check,
                        {limit.code, filled_in(std::string(limit.message), value)}});
  }
  return findings;
}

}  // namespace mixel::judge
