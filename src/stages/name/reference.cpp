#include "stages/name/reference.hpp"

#include <algorithm>

#include "stages/totals.hpp"

namespace mixel::stages {
namespace {

/// Decides between the atlas and the network on the region that a tissue's share of a voxel belongs to.
class PlainVote {
 public:
  explicit PlainVote(const NameSources& sources)
      : sources_(sources), vote_(sources.vote.values<shared::Vote>()[0]), between_(sources.labelling.grid) {}

  /// `place` is the voxel's in Atlas::region_grid, and `cell` in the labelling's grid.
  int region(int tissue, int share, int place, const image::Point& cell) const {
    const int own = territory(tissue, place);
    const Eigen::Array4i size = image::point_of(sources_.labelling.grid.size).cast<int>();
    const Eigen::Array4i nearest = (cell.max(0) + 0.5F).cast<int>().min(size - 1);
    const unsigned contenders =
        sources_.contenders
            .values<std::uint32_t>()[(nearest[2] * size[1] + nearest[1]) * size[0] + nearest[0]];
    const unsigned rivals = vote_.rivals[tissue][own];
    if ((rivals & contenders) == 0 || share <= LEAST_VOTED) return own;

    const auto seen = [&, cells = sources_.labelling.values<network::Shares>()](int kind) {
      return between_.blend([&](int i) { return static_cast<float>(cells[i][kind]); }, cell) /
             network::whole_cell;
    };
    const int kind = vote_.class_of[own];
    const bool is_dry_hippocampus = kind == network::hippocampus &&
                                    seen(network::csf) + seen(network::temporal_horn) < LEAST_ADJOINING_FLUID;
    float best = (is_dry_hippocampus ? HIPPOCAMPAL_TERRITORY : 1) + vote_.weights[tissue][kind] * seen(kind);
    int winner = network::outside;
    for (int rival = 0; rival < network::class_count; ++rival) {
      if ((rivals >> rival & 1) == 0 || vote_.weights[tissue][rival] * seen(rival) <= best) continue;
      best = vote_.weights[tissue][rival] * seen(rival);
      winner = rival;
    }
    if (winner == network::outside) return own;
    return winner == network::cortex ? nearest_parcel(place) : vote_.region_of[winner];
  }

  /// The region that a user's structure makes of the voted one. That is kept if it is a part of the
  /// structure.
  int forced_region(int voted, int forced, int place) const {
    const int region = forced >> 1;
    if (forced == 0 || vote_.structures[voted][forced & 1] == vote_.structures[region][forced & 1])
      return voted;
    return vote_.class_of[region] == network::cortex ? nearest_parcel(place) : region;
  }

 private:
  int territory(int tissue, int place) const {
    return sources_.territories.values<std::uint8_t>()[tissue * sources_.territories.grid.voxels() + place];
  }

  /// It looks in 27 directions, ever farther, and prefers those that cross the fewest axes.
  int nearest_parcel(int place) const {
    const Eigen::Array3i size(vote_.size);
    const Eigen::Array3i voxel(place % size[0], place / size[0] % size[1], place / size[0] / size[1]);
    for (int step = 1; step <= FARTHEST_PARCEL; ++step) {
      for (int k = 0; k < 4 * 27; ++k) {
        const Eigen::Array3i way(k % 3 - 1, k / 3 % 3 - 1, k / 9 % 3 - 1);
        const Eigen::Array3i there = voxel + step * way;
        if (way.abs().sum() != k / 27 || (there < 0).any() || (there >= size).any()) continue;
        const int region = territory(Atlas::gm, (there[2] * size[1] + there[1]) * size[0] + there[0]);
        if (vote_.class_of[region] == network::cortex) return region;
      }
    }
    return vote_.region_of[network::cortex];
  }

  const NameSources& sources_;
  const shared::Vote& vote_;
  const image::Trilinear between_;
};

}  // namespace

void name_plainly(const NameSources& sources, const Named& named) {
  const model::Layout& layout = *sources.strips.layout;
  const PlainVote vote(sources);
  const shared::Vote& codes = sources.vote.values<shared::Vote>()[0];
  const image::PointMap to_cell(image::voxel_map(box_of(layout), sources.labelling.grid));
  const auto fractions = ops::packed_values<std::uint16_t>(sources.maps.fractions);
  const auto parts = ops::packed_values<std::uint8_t>(sources.maps.parts);
  std::vector<std::uint64_t> totals(2 * REGIONS);
  for (std::size_t i = 0; const int label : sources.maps.labels.values<std::uint8_t>()) {
    const std::size_t s = i / STRIP;
    const std::size_t lane = i % STRIP;
    const int place = sources.places.values<std::int32_t>()[i];
    const int forced = sources.forced ? sources.forced.values<std::uint16_t>()[i] : 0;
    const int side = (forced != 0 ? forced : place) & 1;
    const image::Point cell =
        to_cell(image::Point(float(layout.strips[s].x + lane), layout.strips[s].y, layout.strips[s].z, 0));
    int name = 0;
    int of_cortex = 0;
    int cortex_region = 0;
    for (int tissue = 0, largest = 0; tissue < 3 && label != 0; ++tissue) {
      const auto deal = [&](int region, int share) {
        totals[2 * region + side] += share;
        if (tissue != label - 1 || share <= largest) return;
        largest = share;
        name = region;
      };
      int share = fractions.strip(s, tissue)[lane];
      const int region = vote.forced_region(vote.region(tissue, share, place >> 1, cell), forced, place >> 1);
      for (int part = 0; part < PART_REGIONS; ++part) {
        if (tissue != (Atlas::thalamus + part == Atlas::lesion ? Atlas::wm : Atlas::gm)) continue;
        const int taken =
            std::min(share, parts.strip(s, part)[lane] * model::whole_share / model::whole_part);
        deal(1 + part, taken);
        share -= taken;
      }
      deal(region, share);
      if (fractions.strip(s, tissue)[lane] == 0 || codes.class_of[region] != network::cortex) continue;
      of_cortex += share;
      cortex_region = region;
    }
    named.structures.values<std::uint8_t>()[i] = codes.structures[name][side];
    if (named.parcels) {
      named.parcels.values<std::uint16_t>()[i] = codes.parcels[name][side];
      named.cortex.values<std::uint32_t>()[i] = CORTEX_WORD(of_cortex, cortex_region, name);
    }
    named.lesions.values<std::uint8_t>()[i++] = parts.strip(s, Atlas::lesion - Atlas::thalamus)[lane];
  }
  store_totals(totals, named.totals);
}

}  // namespace mixel::stages
