#include "measure/compare/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "report/run.hpp"

namespace mixel::compare {

bool Agreement::is_close() const {
  constexpr double limit = 1e-4;
  return static_cast<double>(labels_differing) <= limit * static_cast<double>(voxels) &&
         mean_fraction_difference <= limit && largest_volume_difference <= limit;
}

Agreement agreement_with(const Result& reference, const Result& result) {
  Agreement agreement;
  for (std::size_t voxel = 0; voxel < reference.labels.size(); ++voxel) {
    agreement.voxels += reference.labels[voxel] != 0 ? 1 : 0;
    if (result.labels[voxel] == reference.labels[voxel]) continue;
    if (agreement.labels_differing++ < most_listed_changes) {
      agreement.changes.push_back({voxel, result.labels[voxel]});
    }
  }

  const double brain_ml = report::brain_volume_ml(reference);
  double total = 0;
  for (std::size_t k = 0; k < reference.classes.size(); ++k) {
    const std::vector<float> expected = reference.fractions[k].to_vector();
    const std::vector<float> found = result.fractions[k].to_vector();
    for (std::size_t voxel = 0; voxel < expected.size(); ++voxel) {
      const double difference = std::abs(found[voxel] - expected[voxel]);
      agreement.largest_fraction_difference = std::max(agreement.largest_fraction_difference, difference);
      total += difference;
    }
    const double difference_ml = std::abs(result.classes[k].volume_ml - reference.classes[k].volume_ml);
    agreement.largest_volume_difference =
        std::max(agreement.largest_volume_difference, difference_ml / brain_ml);
  }
  agreement.mean_fraction_difference =
      total / static_cast<double>(agreement.voxels * reference.classes.size());
  return agreement;
}

std::optional<std::size_t> labels_differing_between(const Agreement& a, const Agreement& b) {
  if (a.changes.size() != a.labels_differing || b.changes.size() != b.labels_differing) return std::nullopt;
  std::map<std::size_t, int> differing;
  for (const LabelChange& change : a.changes) differing[change.voxel] = change.label;
  for (const LabelChange& change : b.changes) {
    const auto [place, only_in_b] = differing.emplace(change.voxel, change.label);
    if (!only_in_b && place->second == change.label) differing.erase(place);
  }
  return differing.size();
}

}  // namespace mixel::compare
