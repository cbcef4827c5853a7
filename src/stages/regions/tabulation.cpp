#include "stages/regions/tabulation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/text.hpp"

namespace mixel::stages {
namespace {

/// The mean of a smaller part would not stand for its region.
constexpr double least_region_coverage = 0.5;

/// The weighted values of one region's voxels.
class RegionSample {
 public:
  void add(float value, float weight) {
    whole_ += weight;
    if (!std::isnan(value)) seen_.emplace_back(value, weight);
  }

  void describe(RegionValues& region) {
    double total = 0;
    double sum = 0;
    for (const auto& [value, weight] : seen_) {
      total += weight;
      sum += double{weight} * value;
    }
    region.coverage = total > 0 ? total / whole_ : 0;
    if (region.coverage < least_region_coverage) return;
    const double mean = sum / total;
    double squares = 0;
    for (const auto& [value, weight] : seen_) squares += weight * (value - mean) * (value - mean);
    region.mean = mean;
    region.sd = std::sqrt(squares / total);
    region.median = value_at_weight(total / 2);
  }

 private:
  /// The least value that has that much weight at or below it. Halving the range spares a sort.
  float value_at_weight(double wanted) {
    auto first = seen_.begin();
    for (auto end = seen_.end(); end - first > 1;) {
      const auto middle = first + (end - first) / 2;
      std::nth_element(first, middle, end);
      double below = 0;
      for (auto entry = first; entry != middle; ++entry) below += entry->second;
      if (below >= wanted) {
        end = middle;
      } else {
        wanted -= below;
        first = middle;
      }
    }
    return first->first;
  }

  double whole_ = 0;
  std::vector<std::pair<float, float>> seen_;
};

/// Calls `visit(voxel, structure, parcel, weight)` for each voxel of the mask. Without parcels, the parcel is
/// the structure.
template <class Visit>
void for_each_weighted_voxel(const Result& result, Visit visit) {
  const Anatomy& anatomy = result.anatomy.value();
  const std::size_t area = result.grid.size[0] * result.grid.size[1];
  std::vector fractions(result.fractions.size(), std::vector<float>(area));
  for (std::size_t first = 0; first < result.labels.size(); first += area) {
    for (std::size_t k = 0; k < fractions.size(); ++k)
      result.fractions[k].read(first, area, fractions[k].data());
    for (std::size_t i = first; i < first + area; ++i) {
      if (result.labels[i] == 0) continue;
      const float weight = fractions.at(result.labels[i] - 1)[i - first];
      const int structure = anatomy.labels[i];
      if (weight > 0)
        visit(i, structure, anatomy.parcel_labels.empty() ? structure : anatomy.parcel_labels[i], weight);
    }
  }
}

/// The structures, and then the parcels that divide them.
std::vector<RegionValues> regions_of(const Anatomy& anatomy) {
  std::vector<RegionValues> regions;
  for (const auto* list : {&anatomy.structures, &anatomy.parcels}) {
    for (const Structure& one : *list) {
      if (std::ranges::count(regions, one.code, &RegionValues::code) == 0)
        regions.push_back({one.code, one.name, one.volume_ml});
    }
  }
  return regions;
}

bool answers_to(const RegionValues& region, const std::string& wanted) {
  const std::string name = support::lower_case(region.name);
  return wanted == std::to_string(region.code) ||
         std::ranges::any_of(std::array{"", "left-", "right-", "ctx-lh-", "ctx-rh-"},
                             [&](const char* side) { return name == side + wanted; });
}

}  // namespace

std::set<int> codes_named(const Anatomy& anatomy, const std::vector<std::string>& names) {
  const std::vector<RegionValues> regions = regions_of(anatomy);
  std::set<int> codes;
  for (const std::string& name : names) {
    const std::string wanted = support::lower_case(name);
    bool is_known = false;
    std::string alike;
    for (const RegionValues& region : regions) {
      if (answers_to(region, wanted)) {
        is_known = true;
        codes.insert(region.code);
      } else if (wanted.size() > 3 && support::lower_case(region.name).find(wanted) != std::string::npos) {
        alike += (alike.empty() ? " Names like it are " : ", ") + region.name;
      }
    }
    if (is_known) continue;
    throw InputError("unknown_region",
                     "The result has no region named " + support::in_quotes(name) + '.' +
                         (!alike.empty()            ? alike + '.'
                          : anatomy.parcels.empty() ? " It has structures, but no parcels of the cortex."
                                                    : ""));
  }
  return codes;
}

std::vector<RegionValues> tabulate(const Result& result, const std::vector<float>& map,
                                   const support::Workers& workers) {
  std::vector<RegionSample> samples(std::numeric_limits<std::uint16_t>::max() + 1);
  for_each_weighted_voxel(result, [&](std::size_t i, int structure, int parcel, float weight) {
    samples[structure].add(map[i], weight);
    if (parcel != structure) samples[parcel].add(map[i], weight);
  });
  std::vector<RegionValues> regions = regions_of(result.anatomy.value());
  workers.for_each(regions.size(), [&](std::size_t r) { samples.at(regions[r].code).describe(regions[r]); });
  return regions;
}

RegionValues values_in(const Result& result, const std::vector<float>& map, const std::set<int>& codes) {
  RegionSample sample;
  for_each_weighted_voxel(result, [&](std::size_t i, int structure, int parcel, float weight) {
    if (codes.contains(structure) || codes.contains(parcel)) sample.add(map[i], weight);
  });
  RegionValues values;
  sample.describe(values);
  return values;
}

}  // namespace mixel::stages
