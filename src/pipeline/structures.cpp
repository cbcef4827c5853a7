#include "pipeline/structures.hpp"

#include <algorithm>
#include <mutex>

#include "pipeline/brain_walk.hpp"
#include "support/large_vector.hpp"

namespace mixel::pipeline {
namespace {

/// [region][side], in units of model::whole_share. Integers add up the same in any order.
using RegionTotals = std::array<std::array<std::int64_t, 2>, 256>;

/// Adds the voxel's shares to the totals, and returns its region.
int deal_voxel(const Atlas& atlas, const model::Maps& maps, std::size_t strip, int lane, std::size_t in_atlas,
               int side, RegionTotals& totals) {
  const int main_tissue = maps.labels.strip(strip)[lane] - 1;
  std::array<int, 3> rest{};
  for (int k = 0; k < 3; ++k) rest[k] = maps.fractions.strip(strip, k)[lane];
  int largest = -1;
  int label = 0;
  const auto give = [&](int region, int tissue, int share) {
    totals[region][side] += share;
    rest[tissue] -= share;
    if (tissue != main_tissue || share <= largest) return;
    largest = share;
    label = region;
  };
  for (int part = 0; part < atlas::component_regions; ++part) {
    const int stored = maps.parts.strip(strip, part)[lane];
    const int tissue = Atlas::thalamus + part == Atlas::lesion ? Atlas::wm : Atlas::gm;
    if (stored > 0)
      give(1 + part, tissue, std::min(rest[tissue], stored * model::whole_share / model::whole_part));
  }
  for (int k = 0; k < 3; ++k) {
    if (rest[k] > 0) give(atlas.territories[k][in_atlas], k, rest[k]);
  }
  return label;
}

template <class Code>
std::vector<Structure> with_volumes(std::vector<Structure> structures, const atlas::Regions& regions,
                                    Code atlas::Regions::Codes::*code, const RegionTotals& totals,
                                    double voxel_ml) {
  for (Structure& structure : structures) {
    std::int64_t total = 0;
    for (std::size_t region = 0; region < totals.size(); ++region) {
      for (int side = 0; side < 2; ++side)
        total += regions.codes[region][side].*code == structure.code ? totals[region][side] : 0;
    }
    structure.volume_ml = static_cast<double>(total) / model::whole_share * voxel_ml;
  }
  return structures;
}

}  // namespace

Anatomy name_structures(const Atlas& atlas, const registration::Deformation& deformation,
                        const model::Layout& layout, const model::Maps& maps, bool keep_parcels,
                        const support::Workers& workers) {
  Anatomy anatomy{atlas.name, atlas.version, support::large_vector<std::uint8_t>(layout.grid.voxels())};
  if (keep_parcels) anatomy.parcel_labels.resize(layout.grid.voxels());
  const auto& size = atlas.region_grid.size;
  const image::PointMap to_voxel(image::voxel_to_world(atlas.region_grid).inverse());
  const image::Point last = image::point_of(size) - image::Point(1, 1, 1, 0);
  RegionTotals totals{};
  std::mutex merging;
  in_tasks(layout, deformation, workers, [&](auto walk) {
    RegionTotals own{};
    walk([&](const BrainStrip& strip) {
      for (int lane = 0; lane < model::strip_voxels; ++lane) {
        if (!strip.has(lane)) continue;
        const image::Point voxel = to_voxel(strip.places[lane]).max(0).min(last) + 0.5F;
        const std::size_t nearest = (int(voxel[2]) * size[1] + int(voxel[1])) * size[0] + int(voxel[0]);
        const int side = strip.places[lane][0] > 0 ? 1 : 0;
        const auto& codes =
            atlas.regions.codes[deal_voxel(atlas, maps, strip.number, lane, nearest, side, own)][side];
        anatomy.labels[strip.index + lane] = codes.structure;
        if (keep_parcels) anatomy.parcel_labels[strip.index + lane] = codes.parcel;
      }
    });
    const std::scoped_lock lock(merging);
    for (std::size_t region = 0; region < totals.size(); ++region) {
      for (int side = 0; side < 2; ++side) totals[region][side] += own[region][side];
    }
  });
  using Codes = atlas::Regions::Codes;
  const double voxel_ml = layout.grid.voxel_ml();
  anatomy.structures =
      with_volumes(atlas.regions.structures, atlas.regions, &Codes::structure, totals, voxel_ml);
  if (keep_parcels)
    anatomy.parcels = with_volumes(atlas.regions.parcels, atlas.regions, &Codes::parcel, totals, voxel_ml);
  return anatomy;
}

}  // namespace mixel::pipeline
