#include "pipeline/lesion_search.hpp"

#include <algorithm>
#include <cmath>

#include "atlas/atlas.hpp"
#include "pipeline/appearance.hpp"
#include "pipeline/brain_walk.hpp"
#include "pipeline/clusters.hpp"

namespace mixel::pipeline {
namespace {

/// Limits on a voxel's score, which is 0 in normal white matter.
struct Limits {
  float edge;
  float core;
  /// Of its cluster's highest score.
  float share_of_core;
  double least_mm3;
};

/// Chosen on five patients.
constexpr Limits flair_limits{0.18F, 0.37F, 0.34F, 8};
/// Without a FLAIR. Young brains stay under 0.1 ml.
constexpr Limits grey_limits{0.45F, 0.75F, 0, 12};
/// A GM prior above this means that the cortex is within about 5 mm.
constexpr float unguided_near_cortex = 0.8F;
/// With a FLAIR, a voxel that scores this in deep white matter is no grey matter, whether or not it is a
/// lesion.
constexpr float abnormal = 0.08F;

struct Scored {
  std::size_t index;
  float score;
};

/// The voxels of the mask at which `score(index, priors there)` is above `edge`, in the order of the box.
template <class Score>
std::vector<Scored> candidates(const model::Layout& layout, const model::Packed<std::uint8_t>& priors,
                               float edge, const support::Workers& workers, Score score) {
  const std::size_t plane = std::size_t(layout.columns) * model::strip_voxels * layout.axes[1].size;
  std::vector<std::vector<Scored>> of_planes(layout.strip_at.size());
  for_each_strip_in_box(layout, workers, [&](std::size_t strip, std::size_t first) {
    for (int i = 0; i < model::strip_voxels; ++i) {
      const auto prior = [&](Atlas::Prior map) {
        return static_cast<float>(priors.strip(strip, map)[i]) / 255;
      };
      if (priors.strip(strip, Atlas::lesion)[i] < 5) continue;
      if (const float found = score(first + i, prior); found > edge)
        of_planes[first / plane].push_back({first + i, found});
    }
  });
  std::vector<Scored> all;
  for (const auto& some : of_planes) all.insert(all.end(), some.begin(), some.end());
  return all;
}

/// Under a Gaussian of 0.7 mm, which thick slices already are.
class Smoother {
 public:
  explicit Smoother(const Grid& grid) {
    for (int a = 0; a < 3; ++a) side_[a] = std::exp(-model::square(grid.spacing_mm[a] / 0.7) / 2);
  }

  float operator()(const image::Volume& volume, std::size_t index) const {
    float sum = 0;
    float total = 0;
    for_each_around(index, volume.grid, {1, 1, 1}, [&](std::size_t next, int dx, int dy, int dz) {
      const float weight = (dx != 0 ? side_[0] : 1) * (dy != 0 ? side_[1] : 1) * (dz != 0 ? side_[2] : 1);
      sum += weight * volume.values[next];
      total += weight;
    });
    return sum / total;
  }

 private:
  std::array<float, 3> side_{};
};

/// The share of the voxels about `reach_mm` away for which `test(index)` holds.
template <class Test>
float share_around(std::size_t index, const Grid& grid, double reach_mm, Test test) {
  std::array<int, 3> steps{};
  for (int a = 0; a < 3; ++a) steps[a] = static_cast<int>(std::lround(reach_mm / grid.spacing_mm[a]));
  int count = 0;
  for_each_around(index, grid, steps, [&](std::size_t next, int /*dx*/, int /*dy*/, int /*dz*/) {
    count += static_cast<int>(test(next));
  });
  return static_cast<float>(count) / 27;
}

/// The score is the brightness above white matter's, as a share of it. The weights were chosen on five
/// patients.
std::vector<Scored> bright_in_flair(engine::Run& run, int channel, const image::Volume& appearance,
                                    const model::Packed<std::uint8_t>& priors, float edge,
                                    const support::Workers& workers) {
  const auto& tissues = run.em().fit().tissues;
  const auto white = static_cast<float>(tissues[Atlas::wm].mean[channel]);
  const auto cortex = static_cast<float>(tissues[Atlas::gm].mean[channel]) / white - 1;
  const image::Volume flair = corrected_in_box(run, channel, workers);
  const Smoother smoothed(flair.grid);
  const auto healthy_other = [&](std::size_t next) {
    return appearance.values[next] < 1.5F && flair.values[next] < 1.25F * white;
  };
  return candidates(*run.brain().layout, priors, edge, workers, [&](std::size_t index, auto prior) {
    const float darkness = std::clamp(2 - appearance.values[index], 0.0F, 1.0F);
    const float context = 0.05 * darkness - 0.25 * cortex - 0.1 * (1 - prior(Atlas::lesion));
    if (flair.values[index] / white - 1 + context < edge - 0.05F) return 0.0F;
    return float(smoothed(flair, index) / white - 1 + context -
                 0.1 * share_around(index, flair.grid, 3, healthy_other));
  });
}

/// The score is the way from white matter's intensity to grey matter's. Only where the atlas has no cortex
/// near can that be a lesion, and only clear of the ventricles, whose walls have the same.
std::vector<Scored> grey_in_white(const model::Layout& layout, const image::Volume& shades,
                                  const model::Packed<std::uint8_t>& priors, float near_cortex, float edge,
                                  const support::Workers& workers) {
  const Smoother smoothed(shades.grid);
  const double voxel_mm = std::max(std::cbrt(1000 * shades.grid.voxel_ml()), 1.0);
  const auto is_fluid = [&](std::size_t next) { return shades.values[next] < 0.45; };
  return candidates(layout, priors, edge, workers, [&](std::size_t index, auto prior) {
    if (2 - shades.values[index] < edge || prior(Atlas::lesion) < 0.7 || prior(Atlas::gm) > near_cortex)
      return 0.0F;
    return share_around(index, shades.grid, 1.5 * voxel_mm, is_fluid) > 0 ? 0.0F
                                                                          : 2 - smoothed(shades, index);
  });
}

/// Cortex that reaches deeper than the atlas's goes on beyond the cluster.
bool is_part_of_cortex(const Cluster& cluster, const image::Volume& shades, const model::Layout& layout,
                       const model::Packed<std::uint8_t>& priors, float near_cortex) {
  const auto is_cortex = [&](std::size_t next) {
    const auto [strip, lane] = strip_of(layout, next);
    return shades.values[next] < 1.4F && strip != model::Layout::no_strip &&
           priors.strip(strip, Atlas::gm)[lane] > 255 * near_cortex;
  };
  const auto touching = std::ranges::count_if(cluster, [&](std::size_t index) {
    return share_around(index, shades.grid, std::max(shades.grid.spacing_mm[0], 1.0), is_cortex) > 0;
  });
  return static_cast<double>(touching) > 0.5 * static_cast<double>(cluster.size());
}

}  // namespace

LesionMarks search_lesions(engine::Run& run, const std::vector<Contrast>& contrasts,
                           const image::Volume& appearance, const model::Packed<std::uint8_t>& priors,
                           double guidance, const support::Workers& workers) {
  const model::Layout& layout = *run.brain().layout;
  const auto near_cortex = static_cast<float>(unguided_near_cortex * (1 - guidance));
  const auto flair = std::ranges::find(contrasts, Contrast::flair);
  const bool has_flair = flair != contrasts.end();
  const Limits limits = has_flair ? flair_limits : grey_limits;
  const bool has_t1 = std::ranges::count(contrasts, Contrast::t1) > 0;
  const image::Volume own_shades = has_flair || has_t1 ? image::Volume{} : shades_in_box(run, 0, workers);
  const image::Volume& shades = own_shades.values.empty() ? appearance : own_shades;
  std::vector<Scored> found =
      has_flair ? bright_in_flair(run, int(flair - contrasts.begin()), appearance, priors, abnormal, workers)
                : grey_in_white(layout, shades, priors, near_cortex, limits.edge, workers);
  LesionMarks marks;
  for (const Scored& voxel : found) {
    const auto [strip, lane] = strip_of(layout, voxel.index);
    if (has_flair && priors.strip(strip, Atlas::gm)[lane] < 255 * near_cortex)
      marks.doubtful.push_back(voxel.index);
  }
  std::erase_if(found, [&](const Scored& voxel) { return voxel.score <= limits.edge; });
  std::vector<std::size_t> voxels(found.size());
  std::ranges::transform(found, voxels.begin(), &Scored::index);
  const auto score = [&](std::size_t index) {
    return std::ranges::lower_bound(found, index, {}, &Scored::index)->score;
  };

  for (const Cluster& cluster : clusters_of(voxels, appearance.grid, Touching::by_faces)) {
    workers.cancel.throw_if_cancelled();
    const float core = score(std::ranges::max(cluster, {}, score));
    if (core < limits.core ||
        1000 * appearance.grid.voxel_ml() * static_cast<double>(cluster.size()) < limits.least_mm3)
      continue;
    if (!has_flair && is_part_of_cortex(cluster, shades, layout, priors, near_cortex)) continue;
    for (const std::size_t index : cluster) {
      if (score(index) > limits.share_of_core * core) marks.lesions.push_back(index);
      for_each_around(
          index, appearance.grid, {1, 1, 1},
          [&](std::size_t next, int /*dx*/, int /*dy*/, int /*dz*/) { marks.fringe.push_back(next); });
    }
  }
  return marks;
}

LesionMarks given_lesions(const ImageView& given, const model::Layout& layout,
                          const support::Workers& workers) {
  const Grid box = box_of(layout);
  LesionMarks marks;
  given.visit([&](const auto* voxels) {
    for (std::size_t row = 0; row < box.size[1] * box.size[2]; ++row) {
      workers.cancel.throw_if_cancelled();
      const auto* values = voxels + layout.grid_index({}, {std::uint16_t(row % box.size[1]),
                                                           std::uint16_t(row / box.size[1])});
      for (std::size_t x = 0; x < std::min(box.size[0], layout.grid.size[0] - layout.left); ++x) {
        if (static_cast<float>(values[x]) > 0.5F) marks.lesions.push_back(row * box.size[0] + x);
      }
    }
  });
  return marks;
}

void impose(const LesionMarks& marks, const model::Layout& layout, const model::Packed<std::uint8_t>& priors,
            const support::Workers& workers) {
  constexpr int outside_nuclei = 64;
  // So low that only a voxel that nothing else explains joins a lesion.
  constexpr int if_plain = 4;
  workers.for_ranges(priors.strips(), 4096, [&](std::size_t first, std::size_t end) {
    for (std::size_t strip = first; strip < end; ++strip)
      std::fill_n(priors.strip(strip, Atlas::lesion), model::strip_voxels, 0);
  });
  const auto make_white = [&](std::size_t index, int lesion_prior) {
    const auto [strip, lane] = strip_of(layout, index);
    if (strip == model::Layout::no_strip) return;
    if (priors.strip(strip, Atlas::wm)[lane] + priors.strip(strip, Atlas::stem)[lane] < outside_nuclei)
      return;
    priors.strip(strip, Atlas::lesion)[lane] = lesion_prior;
    priors.strip(strip, Atlas::gm)[lane] = 0;
    priors.strip(strip, Atlas::wall)[lane] = 255;
  };
  for (const std::size_t index : marks.doubtful) make_white(index, 0);
  for (const std::size_t index : marks.fringe) make_white(index, if_plain);
  for (const std::size_t index : marks.lesions) {
    const auto [strip, lane] = strip_of(layout, index);
    if (strip == model::Layout::no_strip) continue;
    for (int map = 0; map < Atlas::prior_count; ++map)
      priors.strip(strip, map)[lane] = map == Atlas::lesion ? 255 : 0;
  }
}

}  // namespace mixel::pipeline
