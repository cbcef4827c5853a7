#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "mixel/image.hpp"

// How well two label images agree.
namespace mixel::compare {

using LabelImage = std::vector<std::int32_t>;

/// Voxel counts of one label.
struct Overlap {
  double found = 0;
  double truth = 0;
  double both = 0;

  double dice() const { return 2 * both / (found + truth); }
  /// Infinite for a label that the truth lacks.
  double difference_percent() const { return 100 * (found - truth) / truth; }
};

using Overlaps = std::map<std::int32_t, Overlap>;

struct NamedDice {
  std::string name;
  double dice = 0;
};

/// Throws InputError, which calls the image `name`, if it holds other than whole numbers.
LabelImage whole_labels(const ImageView& image, const std::string& name);

/// For each label but 0. Throws InputError if there is none.
Overlaps count_overlaps(const LabelImage& found, const LabelImage& truth);

double mean_dice(const Overlaps& overlaps);
double mean_dice(const std::vector<NamedDice>& scores);

/// Whether the image has FreeSurfer's codes for both sides' white matter, and not the 1 that most others use.
bool is_freesurfer_coded(const LabelImage& labels);

/// Of two FreeSurfer-coded images: the lateral ventricle, six deep nuclei and the brain stem, as far as
/// either has them. Left and right are scored apart and averaged.
std::vector<NamedDice> structure_scores(const Overlaps& overlaps);

/// Of 2 GM and 3 WM against FreeSurfer's codes, only where the code is plainly one tissue.
std::vector<NamedDice> tissue_scores(const LabelImage& tissues, const LabelImage& truth);

}  // namespace mixel::compare
