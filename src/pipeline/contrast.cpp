#include "pipeline/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace mixel::pipeline {
namespace {

constexpr double patch_mm = 24;
constexpr std::size_t fewest_in_patch = 12;

/// The sulci of the template are too faint to be sure of, so CSF is taken in the ventricles.
bool near_ventricles(const image::Point& place) {
  return std::abs(place[0]) < 35 && place[1] > -55 && place[1] < 35 && place[2] > 0 && place[2] < 35;
}

}  // namespace

std::vector<std::int8_t> sure_tissues(const Grid& cells, const Atlas& atlas,
                                      const registration::Deformation& deformation,
                                      const support::Workers& workers) {
  constexpr std::array sure_above{0.8F, 0.75F, 0.85F};
  const image::Trilinear parts(atlas.head[0].grid);
  const image::PointMap to_part(image::voxel_to_world(atlas.head[0].grid).inverse());
  std::vector<std::int8_t> sure(cells.voxels(), -1);
  workers.for_each(cells.size[2], [&](std::size_t z) {
    image::for_each_in_plane(cells, z, [&](std::size_t i, const image::Vector& world) {
      const image::Point place = deformation.to_atlas(image::point_of(world));
      if ((place.abs() > image::Point(75, 110, 85, 1)).any()) return;
      for (int k = near_ventricles(place) ? 0 : 1; k < 3; ++k) {
        if (parts.read(atlas.head[k].values.data(), to_part(place)) > sure_above[k]) sure[i] = k;
      }
    });
  });
  return sure;
}

TissueLevels tissue_levels(const image::Volume& cells, const std::vector<std::int8_t>& sure) {
  using ByTissue = std::array<std::vector<float>, 3>;
  ByTissue all;
  std::map<std::array<int, 3>, ByTissue> patches;
  image::for_each_voxel(cells.grid, [&](std::size_t i, const image::Vector& place) {
    if (sure[i] < 0 || std::isnan(cells.values[i])) return;
    const Eigen::Array3i patch = (place.array() / patch_mm).floor().cast<int>();
    all[sure[i]].push_back(cells.values[i]);
    patches[{patch[0], patch[1], patch[2]}][sure[i]].push_back(cells.values[i]);
  });
  std::vector<float> ratios;
  for (const auto& [patch, values] : patches) {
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
