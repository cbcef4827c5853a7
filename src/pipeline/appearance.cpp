#include "pipeline/appearance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pipeline/brain_walk.hpp"
#include "support/quick_exp.hpp"
#include "support/wide_vectors.hpp"

namespace mixel::pipeline {
namespace {

/// A strip's corrected intensities under `shade_of`, and 0 where `raw` is NaN.
template <class Shade>
MIXEL_WIDE_VECTORS void paint_strip(const float* __restrict raw, const float* __restrict xs,
                                    const std::array<float, model::BiasField::side>& row, float origin,
                                    float per_unit, const Shade& shade_of, float* __restrict out) {
  for (int i = 0; i < model::strip_voxels; ++i) {
    float log_field = row.back();
    for (int power = model::bias_degree - 1; power >= 0; --power) log_field = log_field * xs[i] + row[power];
    log_field = std::min(std::max(log_field, -LARGEST_LOG_FIELD), LARGEST_LOG_FIELD);
    const float shade = shade_of((raw[i] - origin) * per_unit * support::quick_exp(-log_field));
    out[i] = std::isnan(raw[i]) ? 0 : shade;
  }
}

/// Sets the voxels of the mask to `shade_of` their corrected intensities.
template <class Shade>
void paint(engine::Run& run, int channel, const support::Workers& workers, image::Volume& painted,
           Shade shade_of) {
  const model::Brain& brain = run.brain();
  const model::Layout& layout = *brain.layout;
  const Fit& fit = run.em().fit();
  const model::IntensityScale& scale = brain.scales[channel];
  const auto origin = static_cast<float>(scale.origin);
  const auto per_unit = static_cast<float>(1 / scale.unit);
  std::vector<float> xs(layout.columns * model::strip_voxels);
  for (int x = 0; x < std::ssize(xs); ++x) xs[x] = static_cast<float>(layout.x_coordinate(x));
  workers.for_each(layout.strip_at.size(), [&](std::size_t z) {
    for (int y = 0; y < layout.axes[1].size; ++y) {
      const std::int32_t* const strips = &layout.strip_at[z][y * layout.columns];
      if (*std::max_element(strips, strips + layout.columns) == model::Layout::no_strip) continue;
      std::array<float, model::BiasField::side> row{};
      std::ranges::copy(
          fit.fields[channel].row(layout.axes[1].coordinate(y), layout.axes[2].coordinate(double(z))),
          row.begin());
      float* const out = &painted.values[(z * layout.axes[1].size + y) * xs.size()];
      for (int column = 0, x = 0; column < layout.columns; ++column, x += model::strip_voxels) {
        brain.intensities.prefetch(layout.strip_ahead(z, y * layout.columns + column), channel);
        if (strips[column] != model::Layout::no_strip)
          paint_strip(brain.intensities.strip(strips[column], channel), &xs[x], row, origin, per_unit,
                      shade_of, out + x);
      }
    }
  });
}

void paint_shades(engine::Run& run, int channel, const support::Workers& workers, image::Volume& painted) {
  const auto mean = [&](int k) { return static_cast<float>(run.em().fit().tissues[k].mean[channel]); };
  const float towards_wm = mean(2) > mean(1) ? 1 : -1;
  const float per_lower_gap = 1 / std::max(std::abs(mean(1) - mean(0)), 1e-3F);
  const float per_upper_gap = 1 / std::max(std::abs(mean(2) - mean(1)), 1e-3F);
  paint(run, channel, workers, painted, [=, gm = mean(1)](float corrected) {
    const float beyond_gm = (corrected - gm) * towards_wm;
    return 1 + std::max(std::min(beyond_gm, 0.0F) * per_lower_gap, -1.0F) +
           std::min(std::max(beyond_gm, 0.0F) * per_upper_gap, 1.5F);
  });
}

void paint_from_fractions(engine::Run& run, const support::Workers& workers, image::Volume& painted) {
  const model::Packed<std::uint16_t>& fractions = run.make_maps().fractions;
  const auto prefetch = [&](std::int32_t strip) { fractions.prefetch(strip, 1); };
  for_each_strip_in_box(*run.brain().layout, workers, prefetch, [&](std::size_t strip, std::size_t first) {
    for (int i = 0; i < model::strip_voxels; ++i)
      painted.values[first + i] =
          static_cast<float>(fractions.strip(strip, 1)[i] + 2 * fractions.strip(strip, 2)[i]) /
          model::whole_share;
  });
}

}  // namespace

void paint_corrected(engine::Run& run, int channel, const support::Workers& workers, image::Volume& painted) {
  paint(run, channel, workers, painted, [](float corrected) { return corrected; });
}

void update_appearance(engine::Run& run, const std::vector<Contrast>& contrasts,
                       const support::Workers& workers, image::Volume& appearance) {
  // A T1 shows the pallidum and the thalamus's edge as shades of what the fractions call pure WM.
  if (const auto t1 = std::ranges::find(contrasts, Contrast::t1); t1 != contrasts.end()) {
    paint_shades(run, static_cast<int>(t1 - contrasts.begin()), workers, appearance);
  } else {
    paint_from_fractions(run, workers, appearance);
  }
}

double likeness_to_atlas(const image::Volume& appearance, const Atlas& atlas,
                         const registration::Deformation& deformation, const support::Workers& workers) {
  // The outline alone would match any ball.
  const image::Point centre(0, -18, 12, 0);
  const image::Point radii(55, 70, 45, 1);
  const image::Volume cells = image::shrink(appearance.view(), 4, workers);
  const image::Trilinear voxels(atlas.tissues.grid);
  const image::PointMap to_voxel(image::voxel_to_world(atlas.tissues.grid).inverse());
  std::vector<Eigen::Matrix3d> of_planes(cells.grid.size[2], Eigen::Matrix3d::Zero());
  workers.for_each(of_planes.size(), [&](std::size_t z) {
    Eigen::Matrix3d sums = Eigen::Matrix3d::Zero();
    image::for_each_in_plane(cells.grid, z, [&](std::size_t i, const image::Vector& world) {
      const image::Point place = deformation.to_atlas(image::point_of(world));
      if (((place - centre) / radii).square().sum() > 1 || std::isnan(cells.values[i])) return;
      const image::Vector terms(cells.values[i], voxels.read(atlas.tissues.values.data(), to_voxel(place)),
                                1);
      sums += terms * terms.transpose();
    });
    of_planes[z] = sums;
  });
  const auto sums = std::accumulate(of_planes.begin(), of_planes.end(), Eigen::Matrix3d::Zero().eval());
  const Eigen::Matrix3d scatter = sums - sums.col(2) * sums.row(2) / (sums(2, 2) + 1e-9);
  return model::square(std::max(scatter(0, 1), 0.0)) / (scatter(0, 0) * scatter(1, 1) + 1e-9);
}

}  // namespace mixel::pipeline
