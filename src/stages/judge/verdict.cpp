#include "stages/judge/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "stages/judge/limits.hpp"
#include "stages/judge/misfit.hpp"

namespace mixel::judge {
namespace {

using enum Verdict;

constexpr double most_noise = 1 / 3.0;

/// Any other warning asks for a look.
const std::map<std::string_view, Verdict> weight_of_warning{
    {"empty_class", fail}, {"wm_at_surface", fail}, {"not_a_head", fail}, {"non_finite_voxels", pass}};

/// A good T2, PD or FLAIR can show these too.
constexpr std::string_view signs_of_weak_contrast[] = {"poor_contrast", "noisy",       "motion_or_stripes",
                                                       "too_little_wm", "too_much_wm", "uneven_tissues",
                                                       "motion"};

/// Names the likeliest cause ahead of its signs, lest a good scan be repeated.
void blame_missing_t1(std::vector<Finding>& findings) {
  Verdict worst = pass;
  for (const Finding& finding : findings) {
    if (std::ranges::count(signs_of_weak_contrast, finding.reason.code) > 0)
      worst = std::max(worst, finding.verdict);
  }
  if (worst == pass) return;
  findings.insert(findings.begin(),
                  {worst,
                   {"no_t1",
                    "Without a T1, GM and WM are too alike here to trust their volumes, which can look like "
                    "noise or motion. Give a T1 as the first image."}});
}

}  // namespace

Quality verdict_on(const Result& result, const std::shared_ptr<const Samples>& samples, Measures measures) {
  for (const TissueClass& tissue : result.classes) measures["mask_ml"] += tissue.volume_ml;
  if (result.classes.size() == 3) {
    measures["brain_ml"] = result.classes[1].volume_ml + result.classes[2].volume_ml;
    measures["wm_share"] = result.classes[2].volume_ml / measures["brain_ml"];
  }
  std::erase_if(measures, [](const auto& entry) { return !std::isfinite(entry.second); });
  Quality quality{.measures = std::move(measures), .misfit = misfit_map(samples, result.fractions)};

  std::vector<Finding> findings = beyond_limits(quality.measures);
  if (result.classes.size() == 3 && samples->noise > most_noise) {
    findings.push_back({check,
                        {"noisy",
                         "The noise is over a third of the contrast between GM and WM, so single voxels are "
                         "unreliable. Check that it is an MR scan, or use one with more signal."}});
  }
  if (std::ranges::count(result.contrasts, Contrast::t1) == 0) blame_missing_t1(findings);
  for (const Notice& notice : result.notices) {
    if (notice.level != Notice::Level::warning) continue;
    const auto known = weight_of_warning.find(notice.code);
    const Verdict weight = known == weight_of_warning.end() ? check : known->second;
    if (weight != pass) findings.push_back({weight, notice});
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::verdict);
  for (const auto& [verdict, reason] : findings) {
    quality.verdict = std::max(quality.verdict, verdict);
    if (std::ranges::count(quality.reasons, reason.code, &Notice::code) == 0)
      quality.reasons.push_back(reason);
  }
  return quality;
}

}  // namespace mixel::judge
