#include "stages/pose.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "image/parts.hpp"
#include "network/classes.hpp"
#include "stages/overview.hpp"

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

/// Along the world's axes, around all that stands out from the background.
Grid locator_box(const image::Volume& cells) {
  constexpr double margin_mm = 12;
  constexpr double longest_mm = 640;
  const float background = background_of(cells);
  Eigen::AlignedBox3d lit;
  image::for_each_voxel(cells.grid, [&](std::size_t i, const Vector& place) {
    if (std::abs(cells.values[i] - background) > least_signal) lit.extend(place);
  });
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

/// A cell of the cavity, with the coordinates that the locator gives it.
struct Landmark {
  Vector place;
  /// From `mni_middle`. The locator cannot tell left from right, so x has no sign.
  Vector folded;
  double certainty = 0;
};

/// From the subject's world to MNI coordinates about the middle. The sides and the outliers follow from
/// `earlier`.
Affine refit(const std::vector<Landmark>& landmarks, const std::optional<Affine>& earlier,
             const Vector& centre) {
  Eigen::Matrix4d normal = 1e-6 * Eigen::Matrix4d::Identity();
  Eigen::Matrix<double, 4, 3> right = Eigen::Matrix<double, 4, 3>::Zero();
  for (const auto& [place, folded, certainty] : landmarks) {
    Vector wanted = folded;
    double weight = certainty;
    if (earlier) {
      const Vector expected = *earlier * place;
      wanted.x() = std::copysign(wanted.x(), expected.x());
      weight /= 1 + (wanted - expected).squaredNorm() / (tolerated_miss_mm * tolerated_miss_mm);
    }
    const Eigen::Vector4d terms = (place - centre).homogeneous();
    normal += weight * terms * terms.transpose();
    right += weight * terms * wanted.transpose();
  }
  Affine fitted = Affine::Identity();
  fitted.affine() = normal.ldlt().solve(right).transpose();
  return fitted * Eigen::Translation3d(-centre);
}

/// The nearest affine that a head could have, with the same image of `centre`.
Affine with_human_stretches(Affine to_mni, const Vector& centre) {
  const Vector fixed = to_mni * centre;
  const Eigen::Matrix3d linear = to_mni.linear();
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> squares(linear * linear.transpose());
  const Eigen::Array3d stretches = squares.eigenvalues().array().sqrt();
  const Eigen::Array3d allowed = stretches.max(stretches[1] / most_stretch).min(stretches[1] * most_stretch);
  to_mni.linear() = squares.eigenvectors() * (allowed / stretches).matrix().asDiagonal() *
                    squares.eigenvectors().transpose() * linear;
  to_mni.translation() = fixed - to_mni.linear() * centre;
  return to_mni;
}

Affine fit_landmarks(const std::vector<Landmark>& landmarks) {
  constexpr int refits = 6;
  Vector centre = Vector::Zero();
  for (const Landmark& landmark : landmarks) centre += landmark.place / static_cast<double>(landmarks.size());
  // Front and top give the right-hand side, and the midline starts at the centre.
  Affine to_mni = refit(landmarks, std::nullopt, centre);
  const Vector front = to_mni.linear().row(1);
  const Vector right = front.cross(Vector(to_mni.linear().row(2))).normalized() * front.norm();
  to_mni.linear().row(0) = right;
  to_mni.translation().x() = -right.dot(centre);
  for (int k = 0; k < refits; ++k) to_mni = refit(landmarks, to_mni, centre);
  return Eigen::Translation3d(mni_middle) * with_human_stretches(to_mni, centre);
}

}  // namespace

double Pose::turn_degrees() const {
  return Eigen::AngleAxisd(to_subject.rotation()).angle() * 180 / std::numbers::pi;
}

std::optional<Pose> locate(const image::Volume& cells, network::Work& work) {
  const auto answer =
      work.answer<network::Whereabouts>(network::locator(), {cells.view(), locator_box(cells), {}});
  image::Volume cavity{answer.grid, std::vector<float>(answer.cells.size())};
  std::vector<std::uint8_t> inside(answer.cells.size());
  for (std::size_t i = 0; i < inside.size(); ++i) {
    cavity.values[i] = 1 / (1 + std::exp(-answer.cells[i][0]));
    inside[i] = cavity.values[i] > 0.5F ? 1 : 0;
  }
  image::keep_largest_part(inside, answer.grid);
  std::vector<Landmark> landmarks;
  image::for_each_voxel(answer.grid, [&](std::size_t i, const Vector& place) {
    if (inside[i] == 0) return;
    const network::Whereabouts& cell = answer.cells[i];
    landmarks.push_back({place, coordinate_mm * Vector(cell[1], cell[2], cell[3]), 2 * cavity.values[i] - 1});
  });
  if (answer.grid.voxel_ml() * static_cast<double>(landmarks.size()) < least_cavity_ml) return std::nullopt;
  Pose pose{fit_landmarks(landmarks).inverse(), std::move(cavity)};
  // Coordinates that fit no brain give any affine at all.
  if (!image::is_usable(pose.to_subject) || !(pose.scale() > 0.4 && pose.scale() < 2)) return std::nullopt;
  return pose;
}

}  // namespace mixel::stages
