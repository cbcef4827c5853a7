#include "pipeline/likeness.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include "mixel/error.hpp"
#include "stages/judge/limits.hpp"

namespace mixel::pipeline {
namespace {

/// The correlation of fine detail. One person's scans reach 0.82 or more, and two people's 0.45 at most. The
/// network's maps are smoother, and those of two people reach 0.57.
constexpr double least_likeness = 0.62;
constexpr double least_likeness_of_maps = 0.7;
/// Operators adapt the voxels to the head. A larger ratio is another protocol.
constexpr double most_voxel_ratio = 1.2;
/// Of GM's place between CSF and WM, from 0 to 1. Rescans differ by under 0.03.
constexpr double most_contrast_step = 0.06;
/// A scanner's scale drifts by less than 1% along each axis.
constexpr double most_drift_percent = 3.5;

/// The first visit for which `differs` holds, or 0.
std::size_t first_that(const Change& change, const std::function<bool(std::size_t)>& differs) {
  for (std::size_t v = 1; v < change.visits.size(); ++v) {
    if (differs(v)) return v;
  }
  return 0;
}

bool have_other_voxels(const Grid& a, const Grid& b) {
  std::array spacings{a.spacing_mm, b.spacing_mm};
  for (auto& spacing : spacings) std::ranges::sort(spacing);
  return !std::ranges::equal(spacings[0], spacings[1], [](double one, double other) {
    return std::max(one, other) <= most_voxel_ratio * std::min(one, other);
  });
}

void add_visits_verdicts(Change& change) {
  for (std::size_t v = 0; v < change.visits.size(); ++v) {
    const Quality& quality = change.visits[v].result.quality.value();
    change.verdict = std::max(change.verdict, quality.verdict);
    for (const Notice& reason : quality.reasons)
      change.notices.push_back({reason.code, visit_name(v) + ": " + reason.message});
  }
}

}  // namespace

bool have_same_folds(const registration::Group& group, std::optional<Contrast> contrast) {
  return std::ranges::all_of(group.findings(), [=](const registration::Group::Finding& finding) {
    return finding.likeness >= (contrast ? least_likeness : least_likeness_of_maps);
  });
}

void check_one_person(const registration::Group& group, std::optional<Contrast> contrast) {
  if (have_same_folds(group, contrast)) return;
  const auto& findings = group.findings();
  const auto worst = std::ranges::min_element(findings, {}, &registration::Group::Finding::likeness);
  const std::string who = findings.size() == 2 ? "The two visits cannot be of one person"
                                               : visit_name(worst - findings.begin()) +
                                                     " cannot be of the same person as the others";
  throw InputError("not_one_person", who +
                                         ": however the brains are aligned, their folds do not match. Check "
                                         "the files, and that none is badly damaged.");
}

stages::Likeness judge_likeness(const std::vector<VisitImages>& visits, Change& change) {
  const auto warn = [&](const char* code, const std::string& message) {
    change.notices.push_back({code, message});
  };
  const auto grid = [&](std::size_t v) { return visits[v].of(change.contrast).scan.grid; };
  const auto place_of_gm = [&](std::size_t v) {
    const stages::TissueLevels& levels = visits[v].of(change.contrast).levels;
    return (levels.gm - levels.csf) / levels.range();
  };
  const std::string title = change.contrast ? stages::contrast_title(*change.contrast) : "";
  if (!change.contrast) {
    warn("no_shared_contrast",
         "The visits have no kind of image in common, so they were compared on the network's maps of their "
         "tissues. Only large changes can be seen in those.");
  } else if (const std::size_t v = first_that(change, [&](std::size_t k) {
               return std::abs(place_of_gm(k) - place_of_gm(0)) > most_contrast_step;
             })) {
    warn("contrasts_differ", visit_name(v) + "'s " + title +
                                 " has another contrast than the first visit's, as after a change of scanner "
                                 "or sequence. They were compared on the places of their edges alone.");
  }
  if (const std::size_t v =
          first_that(change, [&](std::size_t k) { return have_other_voxels(grid(0), grid(k)); }))
    warn("voxels_differ",
         visit_name(v) +
             " has other voxels than the first visit, so they were compared at the coarser resolution.");
  const bool are_alike = change.notices.empty() && change.contrast == Contrast::t1 &&
                         std::ranges::max(grid(0).spacing_mm) <= judge::thin_slice_mm;

  if (const std::size_t v = first_that(change, [&](std::size_t k) {
        return std::abs(change.visits[k].drift_percent.value_or(0)) > most_drift_percent;
      })) {
    warn("skull_changed",
         visit_name(v) + "'s skull differs by " +
             std::to_string(std::lround(*change.visits[v].drift_percent)) +
             "% in volume from the first visit's, which is more than a scanner drifts. That was left out of "
             "the changes, so in a growing child they are relative to the size of the head.");
  }
  if (!change.notices.empty()) change.verdict = Verdict::check;
  add_visits_verdicts(change);

  const auto note = [&](const char* code, const std::string& message) {
    change.notices.push_back({code, message, Notice::Level::note});
  };
  const auto images_of = [&](std::size_t v) { return change.visits[v].result.contrasts; };
  if (change.contrast && first_that(change, [&](std::size_t k) {
                           return !std::ranges::is_permutation(images_of(0), images_of(k));
                         }) > 0)
    note("images_differ",
         "The visits do not all have the same kinds of image. Their volumes were compared on the " + title +
             ", which they share.");
  if (!change.visits[0].drift_percent)
    note("drift_unknown",
         "The skull does not show alike at every visit, so a drift in the scanner's scale cannot be told "
         "from a "
         "change of the brain. The uncertainty allows for that.");
  using enum stages::Likeness;
  return !change.contrast ? by_network : are_alike ? alike : unlike;
}

void tell_of_missing_lesions(Change& change) {
  for (std::size_t v = 1; v < change.visits.size(); ++v) {
    if (change.visits[v].lesions) continue;
    change.verdict = std::max(change.verdict, Verdict::check);
    change.notices.push_back(
        {"lesions_not_compared",
         visit_name(v) + " was not searched for new lesions, because it and the visit before have no kind of "
                         "image in common, or those images do not match."});
  }
}

}  // namespace mixel::pipeline
