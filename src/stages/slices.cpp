#include "stages/slices.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>

namespace mixel::stages {
namespace {

constexpr double thick_mm = 2.5;
constexpr double sample_mm = 2;
/// The samples of a slice whose gain is known, which make about 1.5 cm².
constexpr std::size_t fewest_samples = 36;
constexpr int fewest_slices = 8;
/// The deviation of the gains' logarithms that their estimate alone may have.
constexpr double least_unevenness = 0.015;

/// The logarithm of the median of a slice's white matter; NaN if it holds little.
double log_level(const ImageView& image, const Labelling& labelling, int axis, std::size_t slice) {
  using namespace network;
  const image::PointMap to_cell(image::voxel_to_world(labelling.grid).inverse() *
                                image::voxel_to_world(image.grid));
  const image::Trilinear cells(labelling.grid);
  const auto& size = image.grid.size;
  const auto step = [&](int a) {
    return static_cast<std::size_t>(std::max(sample_mm / image.grid.spacing_mm[a], 1.0));
  };
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  std::vector<float> values;
  std::array<std::size_t, 3> voxel{};
  voxel[axis] = slice;
  for (voxel[v] = 0; voxel[v] < size[v]; voxel[v] += step(v)) {
    for (voxel[u] = 0; voxel[u] < size[u]; voxel[u] += step(u)) {
      double white = 0;
      cells.around(to_cell(image::point_of(voxel)), [&](int index, double weight) {
        const Shares& shares = labelling.cells[index];
        white += weight * (shares[white_matter] + shares[cerebellar_white_matter] + shares[stem]);
      });
      if (white < 0.9 * whole_cell) continue;
      const double value = image.visit([&](const auto* voxels) {
        return static_cast<double>(voxels[(voxel[2] * size[1] + voxel[1]) * size[0] + voxel[0]]);
      });
      if (value > 0) values.push_back(static_cast<float>(value));
    }
  }
  return values.size() < fewest_samples ? NAN : std::log(image::quantile(std::move(values), 0.5));
}

}  // namespace

std::optional<SliceGains> slice_gains(const ImageView& image, const Sighting& sighting) {
  const auto& spacing = image.grid.spacing_mm;
  const auto axis = static_cast<int>(std::ranges::max_element(spacing) - spacing.begin());
  const bool is_2d =
      spacing[axis] >= std::max(thick_mm, 1.5 * std::max(spacing[(axis + 1) % 3], spacing[(axis + 2) % 3]));
  // A gain needs an image whose zero means no signal.
  if (!is_2d || std::min({sighting.levels.csf, sighting.levels.gm, sighting.levels.wm}) <= 0)
    return std::nullopt;

  const auto slices = static_cast<Eigen::Index>(image.grid.size[axis]);
  Eigen::VectorXd logs = Eigen::VectorXd::Zero(slices);
  // A parabola, which is left to the bias field. The rows of unknown slices stay 0.
  Eigen::MatrixX3d trend = Eigen::MatrixX3d::Zero(slices, 3);
  for (Eigen::Index k = 0; k < slices; ++k) {
    const double found = log_level(image, sighting.labelling, axis, k);
    if (!std::isfinite(found)) continue;
    const double place = static_cast<double>(k) / static_cast<double>(slices);
    logs[k] = found;
    trend.row(k) << 1, place, place * place;
  }
  const double known = trend.col(0).sum();
  if (known < fewest_slices) return std::nullopt;
  logs -= trend * trend.colPivHouseholderQr().solve(logs);
  if (logs.norm() < least_unevenness * std::sqrt(known)) return std::nullopt;

  SliceGains found;
  for (int a = 0; a < axis; ++a) found.stride *= image.grid.size[a];
  for (const double log : logs) found.gains.push_back(static_cast<float>(std::exp(log)));
  return found;
}

}  // namespace mixel::stages
