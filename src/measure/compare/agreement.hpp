#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "mixel/result.hpp"

namespace mixel::compare {

struct LabelChange {
  std::size_t voxel = 0;
  int label = 0;

  bool operator==(const LabelChange&) const = default;
};

inline constexpr std::size_t most_listed_changes = 2000;

/// How far a result lies from the reference's.
struct Agreement {
  /// In the reference's mask.
  std::size_t voxels = 0;
  std::size_t labels_differing = 0;
  /// Over the voxels in the mask and all classes.
  double largest_fraction_difference = 0;
  double mean_fraction_difference = 0;
  /// Of any class, as a share of the brain's volume.
  double largest_volume_difference = 0;
  /// The differing labels in voxel order, up to most_listed_changes.
  std::vector<LabelChange> changes;

  /// At most 1 label in 10,000 differs, and fractions and volumes are as close.
  bool is_close() const;
};

/// The two must be of the same input and number of classes.
Agreement agreement_with(const Result& reference, const Result& result);

/// The labels that differ between two results, from their agreements with one reference. Nothing if either
/// differs from it in too many to list.
std::optional<std::size_t> labels_differing_between(const Agreement& a, const Agreement& b);

}  // namespace mixel::compare
