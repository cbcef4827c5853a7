#include "stages/register/atlas_registration.hpp"

#include <cmath>

#include "ops/blend.hpp"
#include "ops/resample.hpp"
#include "registration/affine_fit.hpp"

namespace mixel::stages {
namespace {

using registration::Deformation;

constexpr int affine_steps = 5;
constexpr int rounds_at_6_mm = 15;
constexpr int rounds_at_3_mm = 15;
constexpr int deep_rounds = 16;
constexpr int fold_rounds = 30;

/// The least share of the tissues' variance that the template must explain. Nested shells reach 0.33, and
/// real brains 0.65 or more.
constexpr double least_likeness = 0.42;

/// The mean of the maps, which are 0 beyond their own grids, on a lattice of the atlas. Cells beyond every
/// view are NaN.
DeviceImage on_lattice(Queue& queue, const Grid& lattice, const std::vector<VisitMap>& maps,
                       const image::Affine& to_subject) {
  std::vector<DeviceImage> resampled;
  resampled.reserve(maps.size());
  for (const auto& [map, view, to_visit] : maps) {
    resampled.push_back(
        ops::resample(queue, shrunk_for(queue, lattice, map), lattice,
                      {.missing = image::unknown, .to_source = to_visit * to_subject, .known = view}));
  }
  return ops::mean_of(queue, resampled, ops::Gaps::filled);
}

/// The share of the subject's variance that the warped template explains, well inside the brain. The outline
/// alone would match any ball.
double likeness(Queue& queue, const DeviceImage& subject, const DeviceImage& warped) {
  const image::Vector centre(0, -18, 12);
  const Eigen::Array3d radii(55, 70, 45);
  const image::Affine to_world = image::voxel_to_world(subject.grid);
  const auto plane_at = [&](double mm) {
    return static_cast<std::size_t>((mm - to_world(2, 3)) / to_world(2, 2));
  };
  const compute::Range planes{plane_at(centre.z() - radii.z()), plane_at(centre.z() + radii.z())};
  const Grid slab = image::grid_of({subject.grid.size[0], subject.grid.size[1], planes.size()},
                                   to_world * Eigen::Translation3d(0, 0, double(planes.first)));
  std::array values{std::vector<float>(slab.voxels()), std::vector<float>(slab.voxels())};
  queue.download(subject, values[0].data(), planes);
  queue.download(warped, values[1].data(), planes);
  Eigen::Matrix3d sums = Eigen::Matrix3d::Zero();
  const image::PointMap to_ball(Eigen::Scaling(image::Vector(radii.inverse())) *
                                Eigen::Translation3d(-centre) * image::voxel_to_world(slab));
  // Every seventh cell is plenty.
  for (std::uint32_t i = 0, width = slab.size[0], height = slab.size[1]; i < slab.voxels(); i += 7) {
    const image::Point place =
        to_ball(image::point_of(std::array{i % width, i / width % height, i / width / height}));
    if (place.square().sum() > 1 || std::isnan(values[1][i])) continue;
    const image::Vector terms(values[0][i], values[1][i], 1);
    sums.noalias() += terms * terms.transpose();
  }
  const Eigen::Matrix3d scatter = sums - sums.col(2) * sums.row(2) / (sums(2, 2) + 1e-9);
  return std::pow(std::max(scatter(0, 1), 0.0), 2) / (scatter(0, 0) * scatter(1, 1) + 1e-9);
}

}  // namespace

Weighing template_shades() {
  using namespace network;
  Weighing weighing;
  auto& shades = weighing.weights;
  for (const Class grey : {cortex, cerebellar_cortex, hippocampus, amygdala, accumbens}) shades[grey] = 1.05F;
  for (const Class white : {white_matter, lesion}) shades[white] = 2;
  for (const Class pale : {pallidum, ventral_dc, stem, cerebellar_white_matter}) shades[pale] = 1.8F;
  shades[thalamus] = shades[putamen] = shades[mass] = 1.45F;
  shades[caudate] = 1.2F;
  return weighing;
}

Deformation register_coarsely(Queue& queue, const AtlasViews& views, std::vector<VisitMap> labellings,
                              const image::Affine& posed) {
  const Grid& lattice = views.tissues_at_6_mm.grid;
  std::vector<VisitMap> tissues = std::move(labellings);
  for (VisitMap& visit : tissues)
    visit.map = shrunk_for(queue, lattice, weigh_classes(queue, visit.map, template_shades()));
  const image::Affine to_subject =
      posed * registration::fit_affine(queue, views.tissue_points, on_lattice(queue, lattice, tissues, posed),
                                       image::Affine::Identity(), registration::Freedom::affine, affine_steps)
                  .to_volume;
  const DeviceImage fixed = on_lattice(queue, lattice, tissues, to_subject);
  return {to_subject, {registration::deform(queue, fixed, views.tissues_at_6_mm, {}, rounds_at_6_mm).shifts}};
}

std::optional<Deformation> register_finely(Queue& queue, const AtlasViews& views,
                                           const std::vector<VisitMap>& appearances,
                                           Deformation deformation) {
  auto& [to_subject, displacement] = deformation;
  const DeviceImage folds = on_lattice(queue, views.tissues_at_3_mm.grid, appearances, to_subject);
  const registration::Deformed whole =
      registration::deform(queue, folds, views.tissues_at_3_mm, displacement, rounds_at_3_mm);
  if (!(likeness(queue, folds, whole.warped) > least_likeness)) return std::nullopt;
  displacement = {whole.shifts};
  const DeviceImage deep = on_lattice(queue, views.deep_tissues.grid, appearances, to_subject);
  displacement.part = registration::deform(queue, deep, views.deep_tissues, displacement, deep_rounds).shifts;
  return deformation;
}

Folds register_folds(Queue& queue, const AtlasViews& views, const std::vector<VisitMap>& appearances,
                     const Deformation& fine) {
  // Both hemispheres together would need twice the memory of any other lattice, which cannot stream.
  const auto between = [&](double low_x, double high_x) -> registration::Displacement {
    const Grid hemisphere = registration::lattice({low_x, -108, -50}, {high_x, 74, 84}, 2);
    const DeviceImage folds = on_lattice(queue, hemisphere, appearances, fine.affine_to_subject);
    return {registration::deform(queue, folds, ops::resample(queue, views.tissues, hemisphere),
                                 fine.displacement, fold_rounds)
                .shifts};
  };
  return {between(-70, 0), between(0, 70)};
}

double cavity_beyond_view_ml(const AtlasViews& views, const image::Affine& to_subject, const Grid& view) {
  const image::PointMap to_voxel(image::voxel_to_world(view).inverse() * to_subject);
  const image::Point half_size = image::point_of(view.size) / 2;
  double cells = 0;
  for (const image::Point& cell : views.cavity) {
    if (((to_voxel(cell) + 0.5F - half_size).abs() > half_size).head<3>().any()) cells += cell[3];
  }
  return cells * views.atlas->head[0].grid.voxel_ml() * std::abs(to_subject.linear().determinant());
}

}  // namespace mixel::stages
