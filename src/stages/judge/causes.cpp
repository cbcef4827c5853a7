#include "stages/judge/causes.hpp"

#include <algorithm>
#include <set>
#include <string_view>

namespace mixel::judge {
namespace {

/// For the code of a cause, the codes that it brings about in the same image.
const std::map<std::string_view, std::set<std::string_view>> consequences{
    {"damaged_slices", {"part_missing", "channel_covers_part", "signal_lost", "uneven_tissues", "motion"}},
    {"brain_cut_off", {"brain_too_small", "distorted"}},
    {"part_missing", {"brain_too_small"}},
    {"mask_cuts_brain", {"brain_too_small"}},
    {"signal_lost", {"uneven_tissues", "motion_or_stripes"}},
    {"thick_slices", {"blurred"}},
    {"blurred", {"uneven_tissues"}},
    {"motion", {"motion_or_stripes", "blurred", "uneven_tissues"}},
    {"motion_or_stripes", {"blurred", "uneven_tissues"}}};

/// A sound scan of any protocol has none of these signs.
bool is_about_anatomy(const Finding& sign) {
  return sign.reason.code == "doubtful_anatomy" || sign.reason.code == "asymmetric" ||
         sign.reason.code == "part_missing";
}

bool lie_together(const Measure& a, const Measure& b) {
  constexpr float near_mm = 25;
  return a.place && b.place && (*a.place - *b.place).head<3>().matrix().norm() < near_mm;
}

bool explains(const Finding& cause, const Finding& other) {
  if (&cause == &other || cause.channel != other.channel) return false;
  if (cause.reason.code == other.reason.code) return &cause < &other;
  // The warnings stand for themselves, and a sign explains nothing.
  if (other.source.empty() || cause.kind == Kind::sign) return false;
  // A shifted mask is too wide on one side and too tight on the other.
  if (cause.reason.code == "mask_too_wide" && other.reason.code == "mask_cuts_brain") return false;
  if (other.kind == Kind::sign) return cause.kind != Kind::protocol || !is_about_anatomy(other);
  if (cause.reason.code == "signal_lost" && other.kind == Kind::disease)
    return lie_together(cause.measure, other.measure);
  // Slices that are much thicker than the voxels they were resampled to look like any artefact.
  if (cause.reason.code == "thick_slices" && cause.channel > 0) return other.kind == Kind::artefact;
  // Of two artefacts the stronger is the cause, but nothing else makes an image smooth.
  const auto known = consequences.find(cause.reason.code);
  return known != consequences.end() && known->second.contains(other.reason.code) &&
         (cause.kind != other.kind || &cause < &other || cause.source == "smoothness");
}

/// A faint artefact counts if anything else hints that it did harm.
void weigh_faint_artefacts(std::vector<Finding>& findings, const Measures& of_fit) {
  constexpr double some_doubt = 0.22;
  const auto is_imitable = [](const Finding& finding) {
    return finding.kind == Kind::disease || finding.kind == Kind::sign;
  };
  const auto doubt = of_fit.find("doubt");
  if (std::ranges::any_of(findings, is_imitable) ||
      (doubt != of_fit.end() && doubt->second.value > some_doubt))
    return;
  std::erase_if(findings, [](const Finding& finding) { return finding.kind == Kind::faint_artefact; });
}

/// Ripples are from motion if the air has even faint ghosts.
void name_motion(std::vector<Finding>& findings, const std::vector<Measures>& measures) {
  constexpr double faint_ghosts = 0.08;
  for (Finding& finding : findings) {
    const auto ghosts = measures[finding.channel].find("ghosts");
    if (finding.reason.code != "motion_or_stripes" || ghosts == measures[finding.channel].end()) continue;
    if (ghosts->second.value > faint_ghosts) finding.reason = beyond_limits({{"ghosts", {1}}}).at(0).reason;
  }
}

/// A FLAIR or a PD alone gives up to 13% more GM than a T1 does. A good T2 agrees with it.
void name_missing_t1(std::vector<Finding>& findings, Contrast contrast, std::size_t leading_image) {
  if (contrast == Contrast::t1) return;
  const auto is_weak = [](const Finding& finding) {
    return finding.kind == Kind::sign && !finding.source.empty() && finding.source != "bare_wm" &&
           !is_about_anatomy(finding);
  };
  if (contrast == Contrast::t2 && std::ranges::none_of(findings, is_weak)) return;
  findings.push_back({Verdict::check,
                      {"no_t1",
                       "Without a T1, GM and WM are too alike here to trust their volumes, though their sum "
                       "and the lesions suffer less. Give a T1 as the first image."},
                      Kind::protocol});
  findings.back().channel = leading_image;
}

}  // namespace

std::vector<Finding> by_cause(std::vector<Finding> findings, const std::vector<Measures>& measures,
                              Contrast contrast, std::size_t leading_image) {
  weigh_faint_artefacts(findings, measures[leading_image]);
  name_motion(findings, measures);
  name_missing_t1(findings, contrast, leading_image);
  std::ranges::stable_sort(findings, {},
                           [](const Finding& finding) { return std::pair(finding.kind, -finding.strength); });
  std::vector<Finding> causes;
  std::ranges::copy_if(findings, std::back_inserter(causes), [&](const Finding& finding) {
    return std::ranges::none_of(findings, [&](const Finding& other) { return explains(other, finding); });
  });
  return causes;
}

}  // namespace mixel::judge
