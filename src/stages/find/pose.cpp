#include "stages/find/pose.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "image/trilinear.hpp"
#include "network/classes.hpp"
#include "network/inference.hpp"
#include "ops/parts.hpp"
#include "ops/resample.hpp"
#include "stages/find/overview.hpp"

namespace mixel::stages {
namespace {

using image::Affine;
using image::Vector;

/// A tenth of a small child's brain.
constexpr double least_cavity_ml = 100;
/// A cell whose coordinates miss the affine by this much counts half, in mm.
constexpr double tolerated_miss_mm = 12;
/// No brain is longer than usual along one axis by more than this factor. A thin slab leaves that length
/// open.
constexpr double most_stretch = 1.12;

/// The box lies along the world's axes, around all that stands out from the background.
Grid locator_box(const image::Volume& cells) {
  constexpr double margin_mm = 12;
  constexpr double longest_mm = 640;
  const float background = background_of(cells);
  const auto stands_out = [background](float value) { return std::abs(value - background) > least_signal; };
  const image::PointMap to_world(image::voxel_to_world(cells.grid));
  const auto& extent = cells.grid.size;
  Eigen::AlignedBox3d lit;
  for (std::size_t k = 0; k < extent[1] * extent[2]; ++k) {
    const std::span row(&cells.values[k * extent[0]], extent[0]);
    const auto first = std::ranges::find_if(row, stands_out);
    if (first == row.end()) continue;
    const std::size_t z = k / extent[1];
    const auto last = std::find_if(row.rbegin(), row.rend(), stands_out).base() - 1;
    for (const auto end : {first, last})
      lit.extend(to_world(image::point_of(std::array{std::size_t(end - row.begin()), k % extent[1], z}))
                     .head<3>()
                     .matrix()
                     .cast<double>());
  }
  if (lit.isEmpty()) lit.extend(image::voxel_to_world(cells.grid).translation());
  std::array<std::size_t, 3> size{};
  Vector corner;
  for (int a = 0; a < 3; ++a) {
    const std::size_t step = network::locator().coarsest_cell() * (a == 0 ? 10 : 1);
    const double wanted = std::clamp(lit.sizes()[a] + 2 * margin_mm, 192.0, longest_mm) / overview_mm;
    size[a] = step * static_cast<std::size_t>(std::ceil(wanted / static_cast<double>(step)));
    corner[a] = lit.center()[a] - overview_mm * static_cast<double>(size[a] - 1) / 2;
  }
  return image::grid_of(size, Eigen::Translation3d(corner) * Eigen::Scaling(overview_mm));
}

/// The cells of the cavity, one in each row, with the coordinates that the locator gives them.
struct CavityCells {
  /// From their centre, and then 1.
  Eigen::MatrixX4d places;
  /// From `mni_middle`. The locator cannot tell left from right, so x has no sign.
  Eigen::MatrixX3d folded;
  Eigen::ArrayXd certainties;
};

/// From those places to MNI coordinates about the middle. The sides and the outliers follow from `earlier`.
Affine refit(const CavityCells& cells, const std::optional<Affine>& earlier) {
  Eigen::MatrixX3d wanted = cells.folded;
  Eigen::ArrayXd weights = cells.certainties;
  if (earlier) {
    const Eigen::MatrixX3d expected = cells.places.lazyProduct(earlier->affine().transpose());
    wanted.col(0) = (expected.col(0).array() < 0).select(-wanted.col(0).cwiseAbs(), wanted.col(0).cwiseAbs());
    weights /=
        1 + (wanted - expected).rowwise().squaredNorm().array() / (tolerated_miss_mm * tolerated_miss_mm);
  }
  const Eigen::MatrixX4d weighted = cells.places.array().colwise() * weights;
  const Eigen::Matrix4d normal =
      1e-6 * Eigen::Matrix4d::Identity() + weighted.transpose().lazyProduct(cells.places);
  const Eigen::Matrix<double, 4, 3> right = weighted.transpose().lazyProduct(wanted);
  Affine fitted = Affine::Identity();
  fitted.affine() = normal.ldlt().solve(right).transpose();
  return fitted;
}

/// The nearest affine that a head could have, with the same image of the origin.
Affine with_human_stretches(Affine to_mni) {
  const Eigen::Matrix3d linear = to_mni.linear();
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> squares(linear * linear.transpose());
  const Eigen::Array3d stretches = squares.eigenvalues().array().sqrt();
  const Eigen::Array3d allowed = stretches.max(stretches[1] / most_stretch).min(stretches[1] * most_stretch);
  to_mni.linear() = squares.eigenvectors() * (allowed / stretches).matrix().asDiagonal() *
                    squares.eigenvectors().transpose() * linear;
  return to_mni;
}

Affine fit_coordinates(CavityCells cells) {
  constexpr int refits = 6;
  const Vector centre = cells.places.leftCols<3>().colwise().mean();
  cells.places.leftCols<3>().rowwise() -= centre.transpose();
  // Front and top give the right-hand side, and the midline starts at the centre.
  Affine to_mni = refit(cells, std::nullopt);
  const Vector front = to_mni.linear().row(1);
  to_mni.linear().row(0) = front.cross(Vector(to_mni.linear().row(2))).normalized() * front.norm();
  to_mni.translation().x() = 0;
  for (int k = 0; k < refits; ++k) to_mni = refit(cells, to_mni);
  return Eigen::Translation3d(mni_middle) * with_human_stretches(to_mni) * Eigen::Translation3d(-centre);
}

}  // namespace

double Pose::turn_degrees() const {
  return Eigen::AngleAxisd(to_subject.rotation()).angle() * 180 / std::numbers::pi;
}

std::optional<Pose> locate(Queue& queue, const DeviceImage& overview, const image::Volume& cells) {
  const DeviceImage output =
      network::infer(queue, network::locator(), ops::resample(queue, overview, locator_box(cells)));
  const Grid& grid = output.grid;
  const auto answer = queue.download<network::Whereabouts>(output);
  std::vector<float> probabilities(answer.size());
  model::BitMask inside = model::BitMask::empty(grid);
  for (int z = 0, i = 0; z < inside.size[2]; ++z) {
    for (int y = 0; y < inside.size[1]; ++y) {
      for (int x = 0; x < int(grid.size[0]); ++x, ++i) {
        // Most cells are so surely outside that they stay 0.
        if (answer[i][0] > -6) probabilities[i] = 1 / (1 + std::exp(-answer[i][0]));
        if (answer[i][0] > 0) inside.words[inside.word_of(x, y, z)] |= 1U << x % STRIP;
      }
    }
  }
  const ops::Part runs = ops::keep_largest_part(inside);
  const auto count = static_cast<Eigen::Index>(ops::voxels_in(runs));
  if (grid.voxel_ml() * static_cast<double>(count) < least_cavity_ml) return std::nullopt;

  CavityCells cavity{Eigen::MatrixX4d(count, 4), Eigen::MatrixX3d(count, 3), Eigen::ArrayXd(count)};
  const image::PointMap to_world(image::voxel_to_world(grid));
  for (Eigen::Index k = 0; const model::Run& run : runs) {
    for (int x = run.first; x < run.end; ++x, ++k) {
      const network::Whereabouts& cell = answer[run.index(x, grid)];
      cavity.places.row(k) =
          to_world(image::point_of(std::array{x, run.y, run.z})).cast<double>() + Eigen::Array4d(0, 0, 0, 1);
      cavity.folded.row(k) = coordinate_mm * Vector(cell[1], cell[2], cell[3]);
      cavity.certainties[k] = 2 * probabilities[run.index(x, grid)] - 1;
    }
  }
  Pose pose{fit_coordinates(std::move(cavity)).inverse(), compute::image_of(grid, std::move(probabilities))};
  // Coordinates that fit no brain give any affine at all.
  if (!image::is_usable(pose.to_subject) || !(pose.scale() > 0.4 && pose.scale() < 2)) return std::nullopt;
  return pose;
}

}  // namespace mixel::stages
