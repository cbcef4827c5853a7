#include "measure/compare/overlap.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "mixel/error.hpp"
#include "support/class_name.hpp"

namespace mixel::compare {
namespace {

/// 0 for a code that is no one tissue, such as the pallidum or the brain stem.
std::int32_t plain_tissue_of(std::int32_t code) {
  constexpr std::array ventricles{4, 43, 5, 44, 14, 15};
  constexpr std::array grey{3, 42, 8, 47, 10, 49, 11, 50, 12, 51, 17, 53, 18, 54, 26, 58};
  constexpr std::array white{2, 41, 7, 46};
  const auto is_in = [code](const auto& codes) { return std::ranges::find(codes, code) != codes.end(); };
  const bool is_cortical_region = code >= 1000 && code < 3000;
  return code == 0 ? 0 : is_in(white) ? 3 : is_in(grey) || is_cortical_region ? 2 : is_in(ventricles) ? 1 : 0;
}

}  // namespace

LabelImage whole_labels(const ImageView& image, const std::string& name) {
  LabelImage labels(image.grid.voxels());
  image.visit([&](const auto* voxels) {
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const double value = voxels[i];
      if (value == 0 || std::isnan(value)) continue;
      // A file with a scale factor holds its labels only nearly.
      if (!(std::abs(value) < 2e9 && std::abs(value - std::rint(value)) < 0.01)) {
        throw InputError("not_labels", "'" + name + "' is not a label image: it holds the value " +
                                           fmt::format("{:.3f}", value) +
                                           ". Give whole-number labels, such as PREFIX_dseg.nii.gz.");
      }
      labels[i] = static_cast<std::int32_t>(std::rint(value));
    }
  });
  return labels;
}

Overlaps count_overlaps(const LabelImage& found, const LabelImage& truth) {
  Overlaps overlaps;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] != 0) {
      Overlap& overlap = overlaps[found[i]];
      overlap.found += 1;
      overlap.both += found[i] == truth[i] ? 1 : 0;
    }
    if (truth[i] != 0) overlaps[truth[i]].truth += 1;
  }
  if (overlaps.empty())
    throw InputError("no_labels", "Neither image has a label to score. Check the files and the mask.");
  return overlaps;
}

double mean_dice(const Overlaps& overlaps) {
  double sum = 0;
  for (const auto& [label, overlap] : overlaps) sum += overlap.dice();
  return sum / overlaps.size();
}

double mean_dice(const std::vector<NamedDice>& scores) {
  double sum = 0;
  for (const NamedDice& score : scores) sum += score.dice;
  return sum / scores.size();
}

bool is_freesurfer_coded(const LabelImage& labels) {
  const auto has = [&](std::int32_t code) { return std::ranges::find(labels, code) != labels.end(); };
  return !has(1) && has(2) && has(41);
}

std::vector<NamedDice> structure_scores(const Overlaps& overlaps) {
  const std::vector<std::pair<const char*, std::vector<int>>> structures{
      {"Lateral-Ventricle", {4, 43}}, {"Thalamus", {10, 49}}, {"Caudate", {11, 50}},
      {"Putamen", {12, 51}},          {"Pallidum", {13, 52}}, {"Hippocampus", {17, 53}},
      {"Amygdala", {18, 54}},         {"Brain-Stem", {16}}};
  std::vector<NamedDice> scores;
  for (const auto& [name, codes] : structures) {
    Overlaps sides;
    for (const int code : codes) {
      if (overlaps.contains(code)) sides[code] = overlaps.at(code);
    }
    if (!sides.empty()) scores.push_back({name, mean_dice(sides)});
  }
  return scores;
}

std::vector<NamedDice> tissue_scores(const LabelImage& tissues, const LabelImage& truth) {
  LabelImage plain(truth.size());
  std::ranges::transform(truth, plain.begin(), plain_tissue_of);
  LabelImage found(tissues.size());
  std::ranges::transform(tissues, plain, found.begin(),
                         [](auto tissue, auto known) { return known != 0 ? tissue : 0; });
  std::vector<NamedDice> scores;
  if (std::ranges::count(plain, 0) == std::ssize(plain)) return scores;
  for (const auto& [label, overlap] : count_overlaps(found, plain)) {
    // Such a truth has no CSF but the ventricles.
    if (label > 1) scores.push_back({support::class_name(label - 1, 3), overlap.dice()});
  }
  return scores;
}

}  // namespace mixel::compare
