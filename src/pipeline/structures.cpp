#include "pipeline/structures.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

namespace mixel::pipeline {
namespace {

/// [region][side], in units of model::whole_share. Integers add up the same in any order.
using RegionTotals = std::array<std::array<std::int64_t, 2>, 256>;

/// Adds voxels' shares to the totals, and tells their regions.
class Dealer {
 public:
  Dealer(const Atlas& atlas, const model::Maps& maps)
      : territories_{atlas.territories[0].data(), atlas.territories[1].data(), atlas.territories[2].data()},
        maps_(maps) {}

  void open(std::size_t strip) {
    labels_ = maps_.labels.strip(strip);
    fractions_ = maps_.fractions.strip(strip);
    parts_ = maps_.parts.strip(strip);
    std::uint8_t any = 0;
    for (int i = 0; i < atlas::component_regions * model::strip_voxels; ++i) any |= parts_[i];
    has_parts_ = any != 0;
  }

  int deal(int lane, std::size_t in_atlas, int side) {
    const int main_tissue = labels_[lane] - 1;
    std::array<int, 3> rest{};
    for (int k = 0; k < 3; ++k) rest[k] = fractions_[k * model::strip_voxels + lane];
    int largest = 0;
    int label = 0;
    for (int part = 0; has_parts_ && part < atlas::component_regions; ++part) {
      const int tissue = Atlas::thalamus + part == Atlas::lesion ? Atlas::wm : Atlas::gm;
      const int stored = parts_[part * model::strip_voxels + lane];
      const int share = std::min(rest[tissue], stored * model::whole_share / model::whole_part);
      totals[1 + part][side] += share;
      rest[tissue] -= share;
      if (tissue != main_tissue || share <= largest) continue;
      largest = share;
      label = 1 + part;
    }
    for (int k = 0; k < 3; ++k) totals[territories_[k][in_atlas]][side] += rest[k];
    return rest[main_tissue] > largest ? territories_[main_tissue][in_atlas] : label;
  }

  RegionTotals totals{};

 private:
  std::array<const std::uint8_t*, 3> territories_;
  const model::Maps& maps_;
  const std::uint8_t* labels_ = nullptr;
  const std::uint16_t* fractions_ = nullptr;
  const std::uint8_t* parts_ = nullptr;
  bool has_parts_ = false;
};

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

Anatomy name_structures(const Atlas& atlas, const model::Packed<std::int32_t>& places,
                        const model::Layout& layout, const model::Maps& maps,
                        std::vector<std::uint8_t> labels, bool keep_parcels,
                        const support::Workers& workers) {
  constexpr std::size_t blocks_per_task = 48;
  Anatomy anatomy{atlas.name, atlas.version, std::move(labels)};
  if (keep_parcels) anatomy.parcel_labels.resize(layout.grid.voxels());
  RegionTotals totals{};
  std::mutex merging;
  workers.for_ranges(layout.blocks.size(), blocks_per_task, [&](std::size_t first, std::size_t end) {
    Dealer dealer(atlas, maps);
    for (const model::Block& block : std::span(layout.blocks).subspan(first, end - first)) {
      for (std::size_t strip = block.first_strip; strip < block.end_strip; ++strip) {
        dealer.open(strip);
        const std::int32_t* const in_atlas = places.strip(strip);
        const std::size_t index = layout.grid_index(block, layout.strips[strip]);
        std::uint8_t* const structures = &anatomy.labels[index];
        for (unsigned left = layout.inside[strip]; left != 0; left &= left - 1) {
          const int lane = std::countr_zero(left);
          const int side = in_atlas[lane] & 1;
          const auto codes = atlas.regions.codes[dealer.deal(lane, in_atlas[lane] >> 1, side)][side];
          structures[lane] = codes.structure;
          if (keep_parcels) anatomy.parcel_labels[index + lane] = codes.parcel;
        }
      }
    }
    const std::scoped_lock lock(merging);
    for (std::size_t region = 0; region < totals.size(); ++region) {
      for (int side = 0; side < 2; ++side) totals[region][side] += dealer.totals[region][side];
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
