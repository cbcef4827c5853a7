#include "stages/judge/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "atlas/parts.hpp"
#include "ops/parts.hpp"
#include "stages/judge/causes.hpp"
#include "stages/judge/misfit.hpp"
#include "stages/judge/voxels.hpp"

namespace mixel::judge {
namespace {

/// Any other warning is a fault, and asks for a look.
const std::map<std::string_view, std::pair<Verdict, Kind>> weight_of_warning{
    {"non_finite_voxels", {Verdict::pass, Kind::sign}},
    {"not_a_brain", {Verdict::fail, Kind::fault}},
    {"not_a_head", {Verdict::fail, Kind::fault}},
    {"empty_class", {Verdict::fail, Kind::sign}},
    {"wm_at_surface", {Verdict::fail, Kind::sign}},
    {"implausible_share", {Verdict::check, Kind::sign}},
    {"implausible_mask", {Verdict::check, Kind::sign}},
    {"not_converged", {Verdict::check, Kind::sign}},
    {"atlas_does_not_fit", {Verdict::check, Kind::sign}},
    {"thickness_withheld", {Verdict::pass, Kind::sign}}};

/// Of the paired deep structures, the one that falls farthest short of its twin.
Measure structure_asymmetry(const Anatomy& anatomy) {
  const auto volume_of = [&](int code) {
    const auto found = std::ranges::find(anatomy.structures, code, &Structure::code);
    return found == anatomy.structures.end() ? NAN : found->volume_ml;
  };
  Measure worst{0};
  for (const auto& [left, right] : atlas::paired_deep_structures) {
    const auto [smaller, larger] = std::ranges::minmax({left, right}, {}, volume_of);
    if (const double deficit = 1 - volume_of(smaller) / volume_of(larger); deficit > worst.value)
      worst = {deficit, {}, atlas::deep_structure_name(smaller)};
  }
  return worst;
}

/// The voxel of the mask's largest part that lies nearest to that part's centre.
image::Point middle_of(const std::vector<model::Run>& runs, const Grid& grid) {
  const ops::Part part =
      std::ranges::max(ops::parts_of(runs, grid, ops::Touching::by_faces), {}, ops::voxels_in);
  const auto middle = [](const model::Run& run) {
    return image::point_of(std::array{(run.first + run.end) / 2, run.y, run.z});
  };
  image::Point centre = image::Point::Zero();
  for (const model::Run& run : part) centre += middle(run) * static_cast<float>(run.end - run.first);
  centre /= static_cast<float>(ops::voxels_in(part));
  return middle(std::ranges::min(
      part, {}, [&](const model::Run& run) { return (middle(run) - centre).square().sum(); }));
}

void measure_volumes(const Examination& examination, Measures& measures) {
  const Result& result = examination.evidence.result;
  double mask_ml = 0;
  for (const TissueClass& tissue : result.classes) mask_ml += tissue.volume_ml;
  const double unexplained_ml = result.unexplained ? result.unexplained->volume_ml : 0;
  measures["mask_ml"] = {mask_ml + unexplained_ml};
  if (result.classes.size() != 3) return;
  const double tissue_ml = result.classes[1].volume_ml + result.classes[2].volume_ml;
  measures["brain_ml"] = {tissue_ml + unexplained_ml};
  // The atlas tells better how much WM a brain of this shape should have.
  if (result.anatomy) {
    measures["structure_asymmetry"] = structure_asymmetry(*result.anatomy);
  } else {
    measures["wm_share"] = {result.classes[2].volume_ml / tissue_ml};
  }
  if (result.unexplained)
    measures["unexplained_ml"] = {
        unexplained_ml, examination.to_atlas()(middle_of(examination.evidence.unexplained, result.grid))};
}

int roles_of(const Examination& examination, std::size_t channel) {
  if (channel != examination.leading) return further;
  const Role of_t1 = examination.slice_mm(channel) <= thin_slice_mm ? thin_t1 : thick_t1;
  const Role role = examination.evidence.result.contrasts[channel] == Contrast::t1 ? of_t1 : not_t1;
  if (examination.opinion) return role;
  return role | unaided | (role == thin_t1 ? unaided_thin_t1 : 0);
}

std::vector<Finding> findings_in(const Examination& examination, const std::vector<Measures>& measures) {
  const Result& result = examination.evidence.result;
  std::vector<Finding> findings;
  for (const Notice& notice : result.notices) {
    if (notice.level != Notice::Level::warning) continue;
    const auto known = weight_of_warning.find(notice.code);
    const auto [verdict, kind] =
        known == weight_of_warning.end() ? std::pair(Verdict::check, Kind::fault) : known->second;
    // A measure says more than a warning of the same kind, unless that is of a plain fault.
    if (verdict != Verdict::pass) {
      findings.push_back({.verdict = verdict,
                          .reason = notice,
                          .kind = kind,
                          .strength = kind == Kind::sign ? -1.0 : 0,
                          .channel = examination.leading});
    }
  }
  for (std::size_t c = 0; c < measures.size(); ++c) {
    for (Finding& finding : beyond_limits(measures[c], roles_of(examination, c))) {
      finding.channel = c;
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

Notice in_words(const Finding& finding, const Evidence& evidence) {
  if (finding.source.empty()) return finding.reason;
  const Measure& measure = finding.measure;
  std::string part = measure.part;
  if (part.empty())
    part = measure.place ? atlas::Parts(*evidence.atlas).name_at(*measure.place) : "the brain";
  const std::string image =
      evidence.channels.size() == 1 ? "The image" : "Image " + std::to_string(finding.channel + 1);
  return {finding.reason.code,
          filled_in(filled_in(finding.reason.message, "{image}", image), "{part}", part)};
}

std::optional<std::array<std::size_t, 3>> voxel_of(const Finding& finding, const Examination& examination) {
  if (!finding.measure.place) return std::nullopt;
  const Grid& grid = examination.evidence.result.grid;
  const Voxel voxel = nearest(image::PointMap(examination.atlas_to(grid))(*finding.measure.place));
  if (!in_view(grid, voxel)) return std::nullopt;
  return std::array{std::size_t(voxel[0]), std::size_t(voxel[1]), std::size_t(voxel[2])};
}

}  // namespace

Quality verdict_on(const Examination& examination, std::vector<Measures> measures) {
  const Result& result = examination.evidence.result;
  measure_volumes(examination, measures[examination.leading]);
  Quality quality{.misfit = misfit_map(examination.samples[examination.leading], result.fractions)};
  for (std::size_t c = 0; c < measures.size(); ++c) {
    for (const auto& [name, measure] : measures[c]) {
      if (std::isfinite(measure.value))
        quality.measures[c == examination.leading ? name : name + "_image" + std::to_string(c + 1)] =
            measure.value;
    }
  }

  std::vector<Finding> findings = findings_in(examination, measures);
  // A consequence may be graver than its cause's own measure.
  if (std::ranges::count(findings, Verdict::fail, &Finding::verdict) > 0) quality.verdict = Verdict::fail;
  for (const Finding& finding :
       by_cause(std::move(findings), measures, result.contrasts[examination.leading], examination.leading)) {
    quality.verdict = std::max(quality.verdict, finding.verdict);
    quality.reasons.push_back(in_words(finding, examination.evidence));
    quality.places.push_back(voxel_of(finding, examination));
  }
  return quality;
}

}  // namespace mixel::judge
