#include "pipeline/structures.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <utility>

#include "pipeline/brain_walk.hpp"
#include "pipeline/region_vote.hpp"
#include "support/prefetch.hpp"

namespace mixel::pipeline {
namespace {

/// [region][side], in units of model::whole_share. Integers add up the same in any order.
using RegionTotals = std::array<std::array<std::int64_t, 2>, 256>;

using StripRegions = std::array<std::uint8_t, model::strip_voxels>;

/// Adds voxels' shares to the totals, and tells their regions.
class Dealer {
 public:
  Dealer(const RegionVote& vote, const model::Maps& maps, const Grid& cells, const image::Affine& to_cell)
      : vote_(vote),
        maps_(maps),
        to_cell_(to_cell),
        next_(image::point_of(to_cell.linear().col(0))),
        last_cell_(image::point_of(cells.size) - image::Point(1, 1, 1, 0)),
        row_(int(cells.size[0])),
        plane_(int(cells.size[0] * cells.size[1])) {}

  /// `first` is the strip's first voxel in the mask's box. Outside the mask there are no shares, and the
  /// region means nothing.
  StripRegions deal(std::size_t strip, const image::Point& first, const std::int32_t* places) {
    Shares shares;
    std::memcpy(&shares, maps_.fractions.strip(strip), sizeof shares);
    // A byte for the side, and then one for each tissue's region, so that a label picks its own.
    std::array<std::uint32_t, model::strip_voxels> homes;
    StripRegions regions;
    const std::uint8_t* const labels = maps_.labels.strip(strip);
    const image::Point start = to_cell_(first);
    for (int i = 0; i < model::strip_voxels; ++i) {
      const image::Point cell = start + next_ * static_cast<float>(i);
      const Eigen::Array4i whole = (cell.max(0).min(last_cell_) + 0.5F).cast<int>();
      const int nearest = whole[2] * plane_ + whole[1] * row_ + whole[0];
      homes[i] = places[i] & 1;
      for (int k = 0; k < 3 && labels[i] != 0; ++k)
        homes[i] |= std::uint32_t{vote_.region(k, places[i] >> 1, cell, nearest, shares[k][i] > least_voted)}
                    << 8 * (k + 1);
      regions[i] = homes[i] >> 8 * labels[i];
    }
    const std::uint8_t* const parts = maps_.parts.strip(strip);
    std::uint8_t any = 0;
    for (int i = 0; i < atlas::component_regions * model::strip_voxels; ++i) any |= parts[i];
    for (int i = 0; i < model::strip_voxels && any != 0; ++i) {
      if (labels[i] != 0) deal_parts(parts, i, labels[i] - 1, places[i] & 1, shares, regions[i]);
    }
    // Neighbours mostly have one home, and additions to one total would each wait for the last.
    std::array<int, 3> sums{};
    for (int i = 0; i < model::strip_voxels; ++i) {
      for (int k = 0; k < 3; ++k) sums[k] += shares[k][i];
      if (i + 1 < model::strip_voxels && homes[i + 1] == homes[i]) continue;
      for (int k = 0; k < 3; ++k)
        totals[homes[i] >> 8 * (k + 1) & 255][homes[i] & 1] += std::exchange(sums[k], 0);
    }
    return regions;
  }

  RegionTotals totals{};

 private:
  using Shares = std::array<std::array<std::uint16_t, model::strip_voxels>, 3>;

  /// Takes the further components out of their tissues. One that is most of the main tissue names the voxel.
  void deal_parts(const std::uint8_t* parts, int lane, int main_tissue, int side, Shares& shares,
                  std::uint8_t& region) {
    int largest = 0;
    int label = 0;
    for (int part = 0; part < atlas::component_regions; ++part) {
      const int tissue = Atlas::thalamus + part == Atlas::lesion ? Atlas::wm : Atlas::gm;
      const int stored = parts[part * model::strip_voxels + lane];
      const int share = std::min<int>(shares[tissue][lane], stored * model::whole_share / model::whole_part);
      totals[1 + part][side] += share;
      shares[tissue][lane] -= share;
      if (tissue != main_tissue || share <= largest) continue;
      largest = share;
      label = 1 + part;
    }
    if (shares[main_tissue][lane] <= largest) region = label;
  }

  /// A smaller share of a voxel is not worth a vote.
  static constexpr int least_voted = model::whole_share / 20;

  const RegionVote& vote_;
  const model::Maps& maps_;
  const image::PointMap to_cell_;
  const image::Point next_;
  const image::Point last_cell_;
  const int row_;
  const int plane_;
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
                        const stages::Labelling& labelling, const model::Layout& layout,
                        const model::Maps& maps, std::vector<std::uint8_t> labels, bool keep_parcels,
                        const support::Workers& workers) {
  using Codes = atlas::Regions::Codes;
  constexpr std::size_t blocks_per_task = 24;
  Anatomy anatomy{atlas.name, atlas.version, std::move(labels)};
  if (keep_parcels) anatomy.parcel_labels.resize(layout.grid.voxels());
  const RegionVote vote(atlas, labelling, workers);
  const image::Affine to_cell =
      image::voxel_to_world(labelling.grid).inverse() * image::voxel_to_world(box_of(layout));
  RegionTotals totals{};
  std::mutex merging;
  workers.for_ranges(layout.blocks.size(), blocks_per_task, [&](std::size_t first, std::size_t end) {
    Dealer dealer(vote, maps, labelling.grid, to_cell);
    for (const model::Block& block : std::span(layout.blocks).subspan(first, end - first)) {
      for (std::size_t strip = block.first_strip; strip < block.end_strip; ++strip) {
        const std::int32_t* const in_atlas = places.strip(strip);
        const std::int32_t* const soon = places.strip(std::min(strip + 8, places.strips() - 1));
        for (const int lane : {0, model::strip_voxels - 1})
          support::prefetch(&atlas.territories[soon[lane] >> 1]);
        const StripRegions regions = dealer.deal(
            strip, image::Point(block.x, layout.strips[strip].y, layout.strips[strip].z, 0), in_atlas);
        const auto name = [&, codes = atlas.regions.codes.data()](auto& map, auto code) {
          auto* const out = &map[layout.grid_index(block, layout.strips[strip])];
          for (unsigned left = layout.inside[strip]; left != 0; left &= left - 1) {
            const int lane = std::countr_zero(left);
            out[lane] = codes[regions[lane]][in_atlas[lane] & 1].*code;
          }
        };
        name(anatomy.labels, &Codes::structure);
        if (keep_parcels) name(anatomy.parcel_labels, &Codes::parcel);
      }
    }
    const std::scoped_lock lock(merging);
    for (std::size_t region = 0; region < totals.size(); ++region) {
      for (int side = 0; side < 2; ++side) totals[region][side] += dealer.totals[region][side];
    }
  });
  const double voxel_ml = layout.grid.voxel_ml();
  anatomy.structures =
      with_volumes(atlas.regions.structures, atlas.regions, &Codes::structure, totals, voxel_ml);
  if (keep_parcels)
    anatomy.parcels = with_volumes(atlas.regions.parcels, atlas.regions, &Codes::parcel, totals, voxel_ml);
  return anatomy;
}

}  // namespace mixel::pipeline
