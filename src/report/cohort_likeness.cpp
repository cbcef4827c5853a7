#include "report/cohort_likeness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/words.hpp"

namespace mixel::report {
namespace {

/// Scanners round these numbers, and operators adapt them to the head. Larger ratios are another protocol.
constexpr double most_spacing_ratio = 1.15;
constexpr double most_timing_ratio = 1.25;
constexpr double most_field_ratio = 1.1;

bool are_apart(double a, double b, double most_ratio) {
  return a > 0 && b > 0 && std::max(a, b) > most_ratio * std::min(a, b);
}

template <class Value>
bool are_known_to_differ(const Value& a, const Value& b) {
  return a != Value() && b != Value() && a != b;
}

template <class List>
List in_order(List list) {
  std::ranges::sort(list);
  return list;
}

/// Further images may come in any order.
std::vector<std::string> images_of(const io::CohortScan& scan) {
  std::vector<std::string> contrasts = scan.basis.contrasts;
  if (!contrasts.empty()) std::sort(contrasts.begin() + 1, contrasts.end());
  return contrasts;
}

/// A maker's name may be "SIEMENS" or "Siemens Healthineers".
std::string maker_of(const io::Acquisition& made) {
  const std::vector<std::string> words = support::words_in(made.manufacturer);
  return words.empty() ? "" : words.front();
}

bool are_other_scanners(const io::Acquisition& a, const io::Acquisition& b) {
  return are_known_to_differ(maker_of(a), maker_of(b)) ||
         are_known_to_differ(support::words_in(a.model), support::words_in(b.model)) ||
         are_known_to_differ(a.scanner, b.scanner) ||
         are_apart(a.field_strength_t, b.field_strength_t, most_field_ratio);
}

bool are_other_sequences(const io::Acquisition& a, const io::Acquisition& b) {
  return are_apart(a.repetition_time_s, b.repetition_time_s, most_timing_ratio) ||
         are_apart(a.echo_time_s, b.echo_time_s, most_timing_ratio) ||
         are_apart(a.inversion_time_s, b.inversion_time_s, most_timing_ratio);
}

}  // namespace

std::vector<std::string> differences_between(const io::Acquisition& first, const io::Acquisition& later) {
  std::vector<std::string> found;
  if (first.contrast_agent != later.contrast_agent)
    found.push_back(fmt::format("only the {} scan was made after a contrast agent",
                                first.contrast_agent ? "first" : "later"));
  if (are_other_scanners(first, later)) {
    found.emplace_back("the scanners differ");
  } else if (are_other_sequences(first, later)) {
    found.emplace_back("the sequences differ in their timing");
  }
  return found;
}

std::vector<std::string> differences_between(const io::CohortScan& first, const io::CohortScan& later) {
  std::vector<std::string> found;
  if (first.version != later.version)
    found.push_back(fmt::format("the versions of mixel differ: {}, then {}", first.version, later.version));
  if (are_known_to_differ(images_of(first), images_of(later))) {
    found.push_back(fmt::format("the images differ: {}, then {}", fmt::join(images_of(first), "+"),
                                fmt::join(images_of(later), "+")));
  } else if (first.further_channels.empty() != later.further_channels.empty()) {
    found.emplace_back("the images differ: only one scan has further channels");
  }
  std::ranges::move(differences_between(first.acquisition, later.acquisition), std::back_inserter(found));
  const auto before = in_order(first.basis.spacing_mm);
  const auto after = in_order(later.basis.spacing_mm);
  if (!std::ranges::equal(before, after,
                          [](double a, double b) { return !are_apart(a, b, most_spacing_ratio); })) {
    found.push_back(fmt::format("the voxels differ: {:.3g} mm, then {:.3g} mm", fmt::join(before, "x"),
                                fmt::join(after, "x")));
  }
  if (are_known_to_differ(first.basis.mask, later.basis.mask))
    found.push_back(
        fmt::format("the brain masks differ in kind: {}, then {}", first.basis.mask, later.basis.mask));
  if (first.basis.lesions_given != later.basis.lesions_given)
    found.emplace_back("only one scan was given a lesion mask");
  return found;
}

}  // namespace mixel::report
