#include "stages/find/slices.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "image/trilinear.hpp"
#include "ops/kernels.hpp"

namespace mixel::stages {
namespace {

constexpr double sample_mm = 2;
/// The samples of a slice whose gain is known, which make about 1.5 cm².
constexpr std::size_t fewest_samples = 36;
constexpr int fewest_slices = 8;
/// The deviation of the gains' logarithms that their estimate alone may have.
constexpr double least_unevenness = 0.015;

/// The logarithm of the median of a slice's white matter; NaN if it holds little.
double log_level(const ImageView& image, const image::Volume& white, int axis, std::size_t slice,
                 double zero) {
  const image::PointMap to_cell(image::voxel_map(image.grid, white.grid));
  const image::Trilinear cells(white.grid);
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
      if (cells.read(white.values.data(), to_cell(image::point_of(voxel))) < 0.9F) continue;
      const double value = image.visit([&](const auto* voxels) {
        return static_cast<double>(voxels[(voxel[2] * size[1] + voxel[1]) * size[0] + voxel[0]]);
      });
      if (value > zero) values.push_back(static_cast<float>(value - zero));
    }
  }
  return values.size() < fewest_samples ? NAN : std::log(image::quantile(std::move(values), 0.5));
}

}  // namespace

VoxelMap SliceGains::applied_to(const VoxelMap& map, float origin) const {
  return {map.size(), [map, origin, own = *this](std::size_t first, std::size_t count, float* out) {
            map.read(first, count, out);
            for (std::size_t i = 0; i < count; ++i) out[i] = (out[i] - origin) * own.at(first + i) + origin;
          }};
}

std::optional<SliceGains> slice_gains(Queue& queue, const ImageView& image, const Sighting& sighting) {
  const std::array<int, 3> thin = image::thin_steps(image.grid);
  const auto axis = static_cast<int>(std::ranges::find(thin, 0) - thin.begin());
  if (std::ranges::count(thin, 0) != 1) return std::nullopt;
  const double zero = zero_of(sighting.levels);

  Weighing is_white;
  for (const auto kind : {network::white_matter, network::cerebellar_white_matter, network::stem})
    is_white.weights[kind] = 1;
  const image::Volume white = ops::download(queue, weigh_classes(queue, sighting.labelling, is_white));
  const auto slices = static_cast<Eigen::Index>(image.grid.size[axis]);
  Eigen::VectorXd logs = Eigen::VectorXd::Zero(slices);
  // A parabola, which is left to the bias field. The rows of unknown slices stay 0.
  Eigen::MatrixX3d trend = Eigen::MatrixX3d::Zero(slices, 3);
  for (Eigen::Index k = 0; k < slices; ++k) {
    const double found = log_level(image, white, axis, k, zero);
    if (!std::isfinite(found)) continue;
    const double place = static_cast<double>(k) / static_cast<double>(slices);
    logs[k] = found;
    trend.row(k) << 1, place, place * place;
  }
  const double known = trend.col(0).sum();
  if (known < fewest_slices) return std::nullopt;
  logs -= trend * trend.colPivHouseholderQr().solve(logs);
  if (logs.norm() < least_unevenness * std::sqrt(known)) return std::nullopt;

  SliceGains found{.zero = static_cast<float>(zero)};
  for (int a = 0; a < axis; ++a) found.stride *= image.grid.size[a];
  for (const double log : logs) found.gains.push_back(static_cast<float>(std::exp(log)));
  return found;
}

}  // namespace mixel::stages
