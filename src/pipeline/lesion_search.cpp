#include "pipeline/lesion_search.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "pipeline/appearance.hpp"
#include "pipeline/brain_walk.hpp"
#include "pipeline/clusters.hpp"
#include "pipeline/white_level.hpp"
#include "support/large_vector.hpp"

namespace mixel::pipeline {
namespace {

// A voxel's evidence is how far it stands out from the white matter around it, in units of the contrast
// between GM and WM, plus three terms with these weights. The seven constants that follow were chosen on six
// patients, and docs/accuracy.md also scores each patient with constants from the other five.

/// For the network's logit.
constexpr float logit_weight = 0.16F;
/// For how far it stands out from the brightest line through it. That tells a spot from the ventricles'
/// lining.
constexpr float spot_weight = 0.64F;
/// For being as dark as GM in the T1.
constexpr float darkness_weight = 0.18F;
/// A lesion is a connected set of voxels above the first, of which one, its seed, is above the second.
constexpr float edge_evidence = 0.64F;
constexpr float seed_evidence = 1.28F;
/// Some places are bright in everyone. A seed needs up to this much more beside the ventricles, and where the
/// atlas's lesion prior is low, as in the septum and beside the hippocampi.
constexpr float ventricle_doubt = 3.4F;
constexpr float atlas_doubt = 1.05F;

/// In any image but a FLAIR, what stands out more than this may be CSF, so the rest is left to the network.
constexpr float most_without_flair = 0.55F;
/// There the evidence has no line and no darkness, and these stand in for the two thresholds.
constexpr float edge_without_flair = 0.14F;
constexpr float seed_without_flair = 0.33F;
/// Of a lesion's usual edge, from 0 for WM to 1 for GM. It stands in without a T1.
constexpr float usual_darkness = 0.4F;
/// Normal white matter stands out less, whatever the network says.
constexpr float least_standing_out = 0.15F;
/// Out of a whole cell. The network rules out a lesion where it gives no more.
constexpr int least_share = 2;
constexpr double least_lesion_mm3 = 3;

/// Reads an image under a Gaussian that takes off the noise of a single voxel.
class Smoothed {
 public:
  explicit Smoothed(const image::Volume& image) : image_(image) {
    constexpr double smoothing_mm = 0.6;
    constexpr double line_mm = 3;
    for (int a = 0; a < 3; ++a) {
      sides_[a] = static_cast<float>(std::exp(-model::square(image.grid.spacing_mm[a] / smoothing_mm) / 2));
      steps_[a] = std::max(static_cast<int>(std::lround(line_mm / image.grid.spacing_mm[a])), 1);
    }
  }

  float at(std::size_t index) const {
    float sum = 0;
    float total = 0;
    for_each_around(index, image_.grid, {1, 1, 1}, [&](std::size_t next, int dx, int dy, int dz) {
      const float weight = (dx != 0 ? sides_[0] : 1) * (dy != 0 ? sides_[1] : 1) * (dz != 0 ? sides_[2] : 1);
      sum += weight * image_.values[next];
      total += weight;
    });
    return sum / total;
  }

  /// The highest mean of two opposite places, each about 3 mm from the voxel along one to three axes.
  float brightest_line(std::size_t index) const {
    std::array<float, 27> around{};
    for_each_around(index, image_.grid, steps_, [&](std::size_t next, int dx, int dy, int dz) {
      around[13 + 9 * dz + 3 * dy + dx] = at(next);
    });
    float brightest = 0;
    for (int k = 0; k < 13; ++k) brightest = std::max(brightest, (around[k] + around[26 - k]) / 2);
    return brightest;
  }

 private:
  const image::Volume& image_;
  std::array<float, 3> sides_{};
  std::array<int, 3> steps_{};
};

float logit_of(int share) {
  const float probability = static_cast<float>(share) / network::whole_cell;
  return std::log((probability + 0.01F) / (1.01F - probability));
}

/// The ventricles' share of about 3 mm around a place, which is in the labelling's cells.
float ventricles_around(const stages::Labelling& labelling, const image::Point& place) {
  constexpr int reach = 3;
  constexpr float deviation = 1.5F;
  const Eigen::Array4i size = image::point_of(labelling.grid.size).cast<int>();
  const Eigen::Array4i low = ((place + 0.5F).cast<int>() - reach).max(0);
  const Eigen::Array4i end = (low + 2 * reach + 1).min(size);
  float sum = 0;
  for (int z = low[2]; z < end[2]; ++z) {
    for (int y = low[1]; y < end[1]; ++y) {
      for (int x = low[0]; x < end[0]; ++x) {
        const network::Shares& shares = labelling.cells[(z * size[1] + y) * size[0] + x];
        if (const int share = shares[network::lateral_ventricle] + shares[network::temporal_horn]; share > 0)
          sum += float(share) * std::exp(-(image::point_of(std::array{x, y, z}) - place).square().sum() /
                                         (2 * deviation * deviation));
      }
    }
  }
  return sum / (network::whole_cell * std::pow(2 * std::numbers::pi_v<float> * deviation * deviation, 1.5F));
}

/// From 0 to 1, at a place in the atlas's world.
float atlas_lesion_prior(const Atlas& atlas, const image::Point& place) {
  const image::PointMap to_voxel(image::voxel_to_world(atlas.tissues.grid).inverse());
  return image::Trilinear(atlas.tissues.grid)
      .blend([&](int i) { return atlas.priors[i][Atlas::lesion] / 255.0F; }, to_voxel(place));
}

void add_fringe(LesionMarks& marks, const Grid& box) {
  std::vector<bool> listed(marks.lesions.empty() ? 0 : box.voxels());
  const std::array<int, 3> steps = thin_steps(box);
  for (const std::size_t index : marks.lesions) {
    for_each_around(index, box, steps, [&](std::size_t next, int /*dx*/, int /*dy*/, int /*dz*/) {
      if (!listed[next]) marks.doubtful.push_back(next);
      listed[next] = true;
    });
  }
}

}  // namespace

LesionSearch::LesionSearch(engine::Run& run, const Findings& findings, const NetworkMaps& network,
                           const support::Workers& workers, image::Volume& scratch)
    : findings_(findings), in_flair_(std::ranges::count(findings.contrasts, Contrast::flair) > 0) {
  const auto channel = static_cast<int>(
      in_flair_ ? std::ranges::find(findings.contrasts, Contrast::flair) - findings.contrasts.begin() : 0);
  const model::Layout& layout = *run.brain().layout;
  paint_corrected(run, channel, workers, scratch);
  const Smoothed image(scratch);
  const WhiteLevel white(scratch, static_cast<float>(run.em().fit().tissues[Atlas::wm].mean[channel]),
                         network, layout, workers);
  // A sequence with more contrast between GM and WM has more in its lesions too, and some with none still
  // show them.
  const model::IntensityScale& scale = run.brain().scales[channel];
  const double contrast =
      scale.to_model(findings.levels[channel].gm) / scale.to_model(findings.levels[channel].wm) - 1;
  const auto unit =
      static_cast<float>((findings.contrasts[channel] == Contrast::t1 ? -1 : 1) * (0.2 + std::abs(contrast)));

  const auto evidence_at = [&](std::size_t index, int share) {
    const float level = white.at(voxel_at(index, scratch.grid));
    const float value = image.at(index);
    const float own = (value / level - 1) / unit;
    if (own < least_standing_out) return 0.0F;
    const float expected = logit_weight * logit_of(share);
    if (!in_flair_) return std::min(own, most_without_flair) + expected;
    // The line costs most of the time, and is no darker than WM.
    if ((1 + spot_weight) * own + expected + darkness_weight < edge_evidence) return 0.0F;
    return own + expected + spot_weight * (value - image.brightest_line(index)) / level / unit;
  };
  std::vector<std::vector<Candidate>> of_planes(layout.strip_at.size());
  const std::size_t plane = scratch.grid.size[0] * scratch.grid.size[1];
  const auto prefetch = [&](std::int32_t strip) { network.shares().prefetch(strip, NetworkMaps::lesion); };
  for_each_strip_in_box(layout, workers, prefetch, [&](std::size_t strip, std::size_t first) {
    const std::uint8_t* const shares = network.shares().strip(strip, NetworkMaps::lesion);
    for (int i = 0; i < model::strip_voxels; ++i) {
      if (shares[i] <= least_share || (layout.inside[strip] >> i & 1) == 0) continue;
      // In any image but a FLAIR, a voxel that is part CSF and part WM looks like a lesion.
      if (!in_flair_ && network.shares().strip(strip, NetworkMaps::fluid)[i] > shares[i]) continue;
      if (const float evidence = evidence_at(first + i, shares[i]); evidence > 0)
        of_planes[first / plane].push_back({first + i, evidence});
    }
  });
  candidates_ = support::joined(of_planes);
}

LesionMarks LesionSearch::marks(const image::Volume& appearance, const Atlas& atlas,
                                const registration::Deformation& deformation) const {
  const Grid& box = appearance.grid;
  const bool has_t1 = std::ranges::count(findings_.contrasts, Contrast::t1) > 0;
  const auto evidence_of = [&](const Candidate& voxel) {
    const float darkness =
        has_t1 ? std::clamp(float{Atlas::wm} - appearance.values[voxel.index], 0.0F, 1.0F) : usual_darkness;
    return voxel.evidence + (in_flair_ ? darkness_weight * darkness : 0);
  };
  std::vector<std::size_t> above_edge;
  for (const Candidate& voxel : candidates_) {
    if (evidence_of(voxel) > (in_flair_ ? edge_evidence : edge_without_flair))
      above_edge.push_back(voxel.index);
  }
  const stages::Labelling& labelling = findings_.first->labelling;
  const image::PointMap to_world(image::voxel_to_world(box));
  const image::PointMap to_cell(image::voxel_to_world(labelling.grid).inverse());
  const auto is_seed = [&](std::size_t index) {
    float excess = evidence_of(*std::ranges::lower_bound(candidates_, index, {}, &Candidate::index)) -
                   (in_flair_ ? seed_evidence : seed_without_flair);
    if (excess <= 0) return false;
    const image::Point place = to_world(image::point_of(voxel_at(index, box)));
    excess -= atlas_doubt * (1 - atlas_lesion_prior(atlas, deformation.to_atlas(place)));
    return excess > 0 && excess > ventricle_doubt * std::sqrt(ventricles_around(labelling, to_cell(place)));
  };
  LesionMarks marks;
  for (const Cluster& cluster : clusters_of(above_edge, box, Touching::in_thin_steps)) {
    const bool is_lesion = 1000 * box.voxel_ml() * static_cast<double>(cluster.size()) >= least_lesion_mm3 &&
                           std::ranges::any_of(cluster, is_seed);
    // Without a FLAIR, what has no seed may as well be GM.
    if (is_lesion || in_flair_)
      std::ranges::copy(cluster, std::back_inserter(is_lesion ? marks.lesions : marks.doubtful));
  }
  add_fringe(marks, box);
  return marks;
}

}  // namespace mixel::pipeline
