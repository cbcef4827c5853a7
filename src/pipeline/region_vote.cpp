#include "pipeline/region_vote.hpp"

#include <algorithm>

#include "pipeline/clusters.hpp"
#include "support/wide_vectors.hpp"

namespace mixel::pipeline {
namespace {

struct Namesake {
  network::Class kind;
  /// FreeSurfer's, of the left side.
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

/// The hippocampus's territory counts this much, because the registration follows its atrophy better than the
/// network does. That does not hold beside CSF, whose mixture with WM the registration takes for GM too.
constexpr float hippocampal_territory = 6;
constexpr float least_adjoining_fluid = 0.1F;

/// A class with less of the nearest cell than this hardly ever outvotes the atlas.
constexpr int least_contender = network::whole_cell / 6;

MIXEL_WIDE_VECTORS void find_contenders(std::span<const network::Shares> cells,
                                        std::uint32_t* __restrict out) {
  for (const network::Shares& cell : cells) {
    std::uint32_t classes = 0;
    for (std::uint32_t k = 0; k < cell.size(); ++k) classes |= std::uint32_t{cell[k] >= least_contender} << k;
    *out++ = classes;
  }
}

}  // namespace

RegionVote::RegionVote(const Atlas& atlas, const stages::Labelling& labelling,
                       const support::Workers& workers)
    : atlas_(atlas),
      labelling_(labelling),
      between_cells_(labelling.grid),
      contenders_(labelling.cells.size()) {
  for (const auto& [kind, code, weights] : namesakes) {
    int first = 0;
    for (int region = 255; region > 0; --region) {
      if (atlas.regions.codes[region][0].structure != code) continue;
      class_of_[region] = kind;
      first = region;
    }
    for (int tissue = 0; tissue < 3 && first > 0; ++tissue) {
      if (weights[tissue] > 0)
        candidates_[tissue].push_back({kind, weights[tissue] / network::whole_cell, std::uint8_t(first)});
    }
  }
  for (int tissue = 0; tissue < 3; ++tissue) {
    for (int region = 0; region < 256; ++region) {
      for (const Candidate& rival : candidates_[tissue]) {
        const network::Class own = class_of_[region];
        // The EM sees the cortex's inner edge more finely than the network does.
        const bool is_edge = (own == network::cortex || own == network::cerebellar_cortex) &&
                             rival.kind == network::white_matter;
        if (own != network::outside && own != rival.kind && !is_edge)
          rivals_[tissue][region] |= 1U << rival.kind;
      }
    }
  }
  workers.for_ranges(contenders_.size(), 1 << 15, [&](std::size_t first, std::size_t end) {
    find_contenders(std::span(labelling.cells).subspan(first, end - first), &contenders_[first]);
  });
}

std::uint8_t RegionVote::contested(int tissue, std::int32_t place, const image::Point& cell) const {
  using Stored = Eigen::Array<std::uint8_t, SHARE_BYTES, 1>;
  Eigen::Array<float, SHARE_BYTES, 1> shares = decltype(shares)::Zero();
  between_cells_.around(cell, [&](int index, float weight) {
    shares += weight * Stored::Map(labelling_.cells[index].data()).cast<float>();
  });
  const std::uint8_t own = atlas_.territories[place][tissue];
  const float fluid = (shares[network::csf] + shares[network::temporal_horn]) / network::whole_cell;
  float own_score =
      class_of_[own] == network::hippocampus && fluid < least_adjoining_fluid ? hippocampal_territory : 1;
  float best_score = 0;
  const Candidate* best = nullptr;
  for (const Candidate& candidate : candidates_[tissue]) {
    const float score = candidate.weight * shares[candidate.kind];
    if (candidate.kind == class_of_[own]) {
      own_score += score;
    } else if (score > best_score && (rivals_[tissue][own] >> candidate.kind & 1) != 0) {
      best_score = score;
      best = &candidate;
    }
  }
  if (best_score <= own_score) return own;
  return best->kind == network::cortex ? nearest_parcel(place, best->region) : best->region;
}

std::uint8_t RegionVote::nearest_parcel(std::int32_t place, std::uint8_t otherwise) const {
  constexpr int farthest_steps = 8;
  std::uint8_t found = 0;
  for (int step = 1; step <= farthest_steps && found == 0; ++step) {
    int least_axes = 4;
    for_each_around(place, atlas_.region_grid, {step, step, step},
                    [&](std::size_t next, int dx, int dy, int dz) {
                      const std::uint8_t region = atlas_.territories[next][Atlas::gm];
                      const int axes = dx * dx + dy * dy + dz * dz;
                      if (class_of_[region] != network::cortex || axes >= least_axes) return;
                      found = region;
                      least_axes = axes;
                    });
  }
  return found != 0 ? found : otherwise;
}

}  // namespace mixel::pipeline
