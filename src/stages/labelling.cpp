#include "stages/labelling.hpp"

#include <algorithm>
#include <cmath>

#include "stages/overview.hpp"
#include "support/wide_vectors.hpp"

namespace mixel::stages {
namespace {

// tools/network/tasks.py has the same, and the labeller was trained with them.
constexpr std::array<std::size_t, 3> box_size{160, 192, 160};
constexpr double box_voxel_mm = 1.1;
/// The labeller's unit of intensity is this many mean deviations of the brain's, and it sees as many units to
/// each side of the mean.
constexpr float deviations = 3;

/// By the brain's own intensities, so that neither the scale nor the place of zero matters.
ops::Scaling standardisation(const Scan& scan, const Pose& pose) {
  constexpr float well_inside = 0.75F;
  const float range = scan.limits.high - scan.limits.low;
  const float blank = (scan.background - scan.limits.low) / range;
  const image::Trilinear cavity(pose.cavity.grid);
  const image::PointMap to_cavity(image::voxel_to_world(pose.cavity.grid).inverse());
  std::vector<float> inside;
  image::for_each_voxel(scan.cells.grid, [&](std::size_t i, const image::Vector& place) {
    if (std::abs(scan.cells.values[i] - blank) > 1e-5F &&
        cavity.read(pose.cavity.values.data(), to_cavity(image::point_of(place))) > well_inside)
      inside.push_back(scan.cells.values[i]);
  });
  if (inside.empty()) inside.push_back(0);
  const Eigen::ArrayXd values = Eigen::ArrayXf::Map(inside.data(), std::ssize(inside)).cast<double>();
  const double deviation = std::max((values - values.mean()).abs().mean(), 1e-3);
  return {.missing = scan.background,
          .offset = static_cast<float>(scan.limits.low + range * values.mean()),
          .gain = static_cast<float>(1 / std::max(deviations * deviation * range, 1e-37)),
          .low = -deviations,
          .high = deviations};
}

MIXEL_WIDE_VECTORS void weigh(std::span<const network::Shares> cells,
                              const std::array<std::int16_t, SHARE_BYTES>& weights, float unit,
                              float* __restrict out) {
  for (const network::Shares& cell : cells) {
    int sum = 0;
    for (std::size_t k = 0; k < cell.size(); ++k) sum += weights[k] * std::int16_t{cell[k]};
    *out++ = static_cast<float>(sum) * unit;
  }
}

}  // namespace

Scan::Scan(const ImageView& image, std::optional<double> constant_background, const support::Workers& workers)
    : view(image),
      limits(limits_of(image)),
      background(static_cast<float>(constant_background.value_or(limits.low))) {
  // Four times what the locator's largest box holds, since only a wrong voxel size gives more.
  constexpr std::size_t most_cells = 16 << 20;
  limits.missing = background;
  cells = overview(image, limits, overview_mm, most_cells, workers);
}

Grid labeller_box(const image::Affine& to_subject) {
  const image::Vector middle = (image::point_of(box_size).head<3>().cast<double>() - 1) / 2;
  return image::grid_of(box_size, to_subject * Eigen::Translation3d(mni_middle) *
                                      Eigen::Scaling(box_voxel_mm) * Eigen::Translation3d(-middle));
}

Labelling label(const Scan& scan, const Pose& pose, network::Work& work, const support::Workers& workers) {
  // Interpolation alone would pass over most of such small voxels, and keep their noise.
  constexpr double fine_voxel_mm = 0.7;
  network::View view{scan.view, labeller_box(pose.to_subject), standardisation(scan, pose)};
  const double box_mm = std::cbrt(1000 * view.box.voxel_ml());
  const bool is_fine = std::ranges::min(scan.view.grid.spacing_mm) < fine_voxel_mm * box_mm;
  image::Volume floats;
  if (is_fine || !ops::is_device_type(scan.view.type)) {
    // A cell of nearly no size keeps the grid as it is.
    floats = image::shrink(scan.view, is_fine ? 0.8 * box_mm : 1e-3, workers, {.missing = scan.background});
    view.scan = floats.view();
  }
  return work.answer<network::Shares>(network::labeller(), view);
}

std::vector<std::uint8_t> lesion_shares(const Scan& scan, const Pose& pose, const Labelling* upright,
                                        network::Work& work, const support::Workers& workers) {
  const auto lesions_of = [](const Labelling& labelling) {
    std::vector<std::uint8_t> shares(labelling.cells.size());
    std::ranges::transform(labelling.cells, shares.begin(),
                           [](const auto& cell) { return cell[network::lesion]; });
    return shares;
  };
  std::vector<std::uint8_t> shares =
      upright != nullptr ? lesions_of(*upright) : lesions_of(label(scan, pose, work, workers));
  const Pose mirror{pose.to_subject * Eigen::Scaling(image::Vector(-1, 1, 1)), pose.cavity};
  const std::vector<std::uint8_t> mirrored = lesions_of(label(scan, mirror, work, workers));
  // The box is centred on the midline, so its mirror image has the same rows backwards.
  const std::size_t width = box_size[0] / network::labeller().layers.back().cell;
  for (std::size_t i = 0; i < shares.size(); ++i)
    shares[i] = (shares[i] + mirrored[i + width - 1 - 2 * (i % width)] + 1) / 2;
  return shares;
}

image::Volume weighted_map(const Labelling& labelling, const ClassWeights& weights,
                           const support::Workers& workers) {
  constexpr float steps = 1024;
  std::array<std::int16_t, SHARE_BYTES> whole{};
  std::ranges::transform(weights, whole.begin(), [](float weight) { return std::lround(steps * weight); });
  image::Volume map{labelling.grid, support::large_vector<float>(labelling.cells.size())};
  workers.for_ranges(map.values.size(), 1 << 15, [&](std::size_t first, std::size_t end) {
    weigh(std::span(labelling.cells).subspan(first, end - first), whole, 1 / (steps * network::whole_cell),
          &map.values[first]);
  });
  return map;
}

}  // namespace mixel::stages
