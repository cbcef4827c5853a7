#include "registration/affine_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace mixel::registration {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using image::Affine;

/// About a brain's radius. It makes turns and stretches comparable with shifts.
constexpr double radius_mm = 70;
constexpr double longest_step_mm = 12;
constexpr double settled_mm = 0.05;

/// Columns are changes of the 3x4 matrix, row by row, that move a brain's surface by about 1 mm. For a rigid
/// motion they are three shifts and three turns.
MatrixXd motions(Freedom freedom) {
  MatrixXd basis = MatrixXd::Zero(MOTION_TERMS, MOTION_TERMS);
  for (int a = 0; a < 3; ++a) {
    const int b = (a + 1) % 3;
    const int c = (a + 2) % 3;
    basis(4 * a + 3, a) = radius_mm;
    basis(4 * c + b, 3 + a) = 1;
    basis(4 * b + c, 3 + a) = -1;
    basis(5 * a, 6) = 1;
    basis(4 * c + b, 9 + a) = basis(4 * b + c, 9 + a) = 1;
  }
  basis(0, 7) = basis(5, 8) = 1;
  basis(10, 7) = basis(10, 8) = -1;
  return basis.leftCols(freedom == Freedom::rigid ? 6 : 12) / radius_mm;
}

/// The turn is made exact, so that a rigid motion stays rigid.
Affine motion_of(const MatrixXd& basis, VectorXd step) {
  const image::Vector turn = step.segment<3>(3) / radius_mm;
  step.segment<3>(3).setZero();
  const VectorXd change = basis * step;
  Affine motion = Affine::Identity();
  motion.affine() += Eigen::Map<const Eigen::Matrix<double, 3, 4, Eigen::RowMajor>>(change.data());
  return motion * Eigen::AngleAxisd(turn.norm(), turn.normalized());
}

/// A little is added to the diagonal, as features may be collinear and a slab leaves some motions undecided.
MatrixXd solve_damped(MatrixXd matrix, const MatrixXd& right, double damping) {
  matrix.diagonal().array() += damping * matrix.trace() / static_cast<double>(matrix.rows()) + 1e-12;
  return matrix.llt().solve(right);
}

/// Takes the sums at `place` into `found`, and returns the step from there, unless it has settled.
std::optional<VectorXd> assess(const Affine& place, const Products& sums, std::size_t points,
                               const MatrixXd& basis, double pace, AffineFit& found) {
  constexpr double fewest_points = 100;
  const MatrixXd raw = Eigen::Map<const MatrixXd>(sums.data(), TERMS, TERMS);
  const double count = raw(ONE_TERM, ONE_TERM);
  if (count < fewest_points) return std::nullopt;
  const VectorXd means = raw.col(ONE_TERM) / count;
  const MatrixXd covariance = raw / count - means * means.transpose();

  // Each term as the features predict it.
  const MatrixXd with_features = covariance.middleRows(MOTION_TERMS, FEATURES);
  const MatrixXd weights =
      solve_damped(with_features.middleCols(MOTION_TERMS, FEATURES), with_features, 1e-5);
  const MatrixXd predicted = with_features.transpose() * weights;
  const double explained =
      predicted(SAMPLE_TERM, SAMPLE_TERM) / (covariance(SAMPLE_TERM, SAMPLE_TERM) + 1e-12);
  found = {place, explained, count / static_cast<double>(points)};
  if (!(explained > 1e-3)) return std::nullopt;

  // The step raises the share that is explained (Evangelidis and Psarakis 2008). One that lowered the
  // residual would shrink the points into some flat part of the volume.
  const VectorXd pull =
      (predicted.col(SAMPLE_TERM) / explained - covariance.col(SAMPLE_TERM)).head(MOTION_TERMS);
  const MatrixXd stiffness = (covariance - predicted).topLeftCorner(MOTION_TERMS, MOTION_TERMS);
  const VectorXd step =
      pace * solve_damped(basis.transpose() * stiffness * basis, basis.transpose() * pull, 1e-2);
  if (!(step.norm() > settled_mm)) return std::nullopt;
  return step * std::min(1.0, longest_step_mm / step.norm());
}

}  // namespace

AffineFit fit_affine(Queue& queue, const Points& points, const DeviceImage& volume, const Affine& start,
                     Freedom freedom, int steps, double pace) {
  const MatrixXd basis = motions(freedom);
  const Affine to_cell = image::voxel_to_world(volume.grid).inverse();
  AffineFit fit{start};
  for (Affine next = start; steps >= 0; --steps) {
    const auto step =
        assess(next, products(queue, points, volume, to_cell * next), points.count, basis, pace, fit);
    if (!step) break;
    next = next * motion_of(basis, *step);
  }
  return fit;
}

}  // namespace mixel::registration
