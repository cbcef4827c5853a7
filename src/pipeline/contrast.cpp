#include "pipeline/contrast.hpp"

#include <algorithm>
#include <cmath>

#include "support/large_vector.hpp"

namespace mixel::pipeline {
namespace {

constexpr double patch_mm = 24;
/// More than a head spans.
constexpr int patches_across = 16;
constexpr std::size_t fewest_in_patch = 12;

/// The sulci of the template are too faint to be sure of, so CSF is taken in the ventricles.
bool near_ventricles(const image::Point& place) {
  return std::abs(place[0]) < 35 && place[1] > -55 && place[1] < 35 && place[2] > 0 && place[2] < 35;
}

int patch_of(const image::Point& place) {
  const auto along = [&](int axis) {
    return static_cast<int>(std::floor(place[axis] / patch_mm)) & (patches_across - 1);
  };
  return (along(2) * patches_across + along(1)) * patches_across + along(0);
}

}  // namespace

std::vector<SureCell> sure_tissues(const Grid& cells, const Atlas& atlas,
                                   const registration::Deformation& deformation,
                                   const support::Workers& workers) {
  constexpr std::array sure_above{0.8F, 0.75F, 0.85F};
  // Around the brain, with room for the displacement.
  const image::Point centre(0, -18, 8, 0);
  const image::Point per_radius = image::Point(92, 112, 102, 1).inverse();
  const image::Trilinear parts(atlas.head[0].grid);
  const image::PointMap to_part(image::voxel_to_world(atlas.head[0].grid).inverse());
  const image::PointMap undisplaced(deformation.affine_to_subject().inverse());
  std::vector<std::vector<SureCell>> of_planes(cells.size[2]);
  workers.for_each(cells.size[2], [&](std::size_t z) {
    image::for_each_in_plane(cells, z, [&](std::size_t i, const image::Vector& world) {
      const image::Point in_world = image::point_of(world);
      if (((undisplaced(in_world) - centre) * per_radius).square().sum() > 1) return;
      const image::Point place = deformation.to_atlas(in_world);
      const image::Point cell = to_part(place);
      const auto share = [&](int k) { return parts.read(atlas.head[k].values.data(), cell); };
      const std::array shares{near_ventricles(place) ? share(0) : 0, share(1), share(2)};
      for (int k = 0; k < 3; ++k) {
        if (shares[k] > sure_above[k])
          of_planes[z].push_back({static_cast<std::uint32_t>(i), k, patch_of(in_world)});
      }
    });
  });
  return support::joined(of_planes);
}

TissueLevels tissue_levels(const image::Volume& cells, const std::vector<SureCell>& sure) {
  using ByTissue = std::array<std::vector<float>, 3>;
  ByTissue all;
  std::vector<ByTissue> patches(patches_across * patches_across * patches_across);
  for (const auto& [index, tissue, patch] : sure) {
    if (std::isnan(cells.values[index])) continue;
    all[tissue].push_back(cells.values[index]);
    patches[patch][tissue].push_back(cells.values[index]);
  }
  std::vector<float> ratios;
  for (const ByTissue& values : patches) {
    if (std::min(values[1].size(), values[2].size()) < fewest_in_patch) continue;
    ratios.push_back(image::quantile(values[1], 0.7) / std::max(image::quantile(values[2], 0.5), 1e-3F));
  }
  TissueLevels levels{0, image::quantile(all[1], 0.5), image::quantile(all[2], 0.5),
                      image::quantile(ratios, 0.5)};
  // Small ventricles leave tissue where the atlas has CSF, so the part that is least like tissue counts.
  const double dark = image::quantile(all[0], 0.15);
  const double bright = image::quantile(all[0], 0.85);
  levels.csf = levels.wm - dark > bright - levels.wm ? dark : bright;
  return levels;
}

Contrast contrast_of(const TissueLevels& levels) {
  if (levels.csf > levels.wm && levels.gm_over_wm > 1)
    return levels.csf > 1.35 * levels.gm ? Contrast::t2 : Contrast::pd;
  if (levels.gm_over_wm < 0.97) return Contrast::t1;
  // A short repetition time leaves a PD's CSF a little darker than its tissue.
  return levels.csf > 0.8 * levels.wm ? Contrast::pd : Contrast::flair;
}

bool is_plainly_t1(const TissueLevels& levels) { return levels.gm_over_wm < 0.9 && levels.csf < levels.gm; }

const char* contrast_title(Contrast contrast) {
  return std::array{"T1", "T2", "PD", "FLAIR"}.at(static_cast<std::size_t>(contrast));
}

}  // namespace mixel::pipeline
