#include "stages/name/region_vote.hpp"

#include <algorithm>

namespace mixel::stages {
namespace {

struct Namesake {
  network::Class kind;
  /// FreeSurfer's code for its left side.
  int code;
  /// For CSF, GM and WM: what a whole cell of the class counts for, where the atlas's territory counts 1.
  std::array<float, 3> weights;
};

/// The weights are low where the network's label maps draw a structure larger than experts do, as they do the
/// amygdala. They were chosen on some of the scans of docs/accuracy.md, which names them.
constexpr std::array<Namesake, 18> namesakes{{{network::csf, 24, {3, 0, 0}},
                                              {network::lateral_ventricle, 4, {3, 3, 0}},
                                              {network::temporal_horn, 5, {10, 5.2F, 4}},
                                              {network::third_ventricle, 14, {2, 0, 0}},
                                              {network::fourth_ventricle, 15, {3, 3, 0}},
                                              {network::cortex, 3, {0, 6, 0}},
                                              {network::cerebellar_cortex, 8, {0, 8, 0}},
                                              {network::hippocampus, 17, {0, 2, 1}},
                                              {network::amygdala, 18, {0, 1.3F, 1.3F}},
                                              {network::accumbens, 26, {0, 3, 0}},
                                              {network::thalamus, 10, {0, 2, 0}},
                                              {network::putamen, 12, {0, 1, 0}},
                                              {network::pallidum, 13, {0, 1, 0}},
                                              {network::caudate, 11, {0, 1, 0}},
                                              {network::ventral_dc, 28, {0, 3, 3}},
                                              {network::stem, 16, {0, 2, 2}},
                                              {network::white_matter, 2, {0, 8, 3}},
                                              {network::cerebellar_white_matter, 7, {0, 0, 8}}}};

}  // namespace

shared::Vote vote_for(const Atlas& atlas) {
  static_assert(PART_REGIONS == atlas::component_regions);
  shared::Vote vote{};
  assign_three(vote.size, atlas.region_grid.size);
  for (int region = 0; region < REGIONS; ++region) {
    for (int side = 0; side < 2; ++side) {
      vote.structures[region][side] = atlas.regions.codes[region][side].structure;
      vote.parcels[region][side] = atlas.regions.codes[region][side].parcel;
    }
  }
  for (const auto& [kind, code, weights] : namesakes) {
    for (int region = REGIONS - 1; region > 0; --region) {
      if (vote.structures[region][0] != code) continue;
      vote.class_of[region] = kind;
      vote.region_of[kind] = region;
      for (int tissue = 0; tissue < 3; ++tissue) vote.weights[tissue][kind] = weights[tissue];
    }
  }
  for (int tissue = 0; tissue < 3; ++tissue) {
    for (int region = 0; region < REGIONS; ++region) {
      const int own = vote.class_of[region];
      for (int rival = 0; rival < network::class_count && own != network::outside; ++rival) {
        // The EM sees the cortex's inner edge more finely than the network does.
        const bool is_edge =
            (own == network::cortex || own == network::cerebellar_cortex) && rival == network::white_matter;
        if (vote.weights[tissue][rival] > 0 && rival != own && !is_edge)
          vote.rivals[tissue][region] |= 1U << rival;
      }
    }
  }
  return vote;
}

}  // namespace mixel::stages
