#include "registration/group_reference.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "image/trilinear.hpp"

namespace mixel::registration {
namespace {

using CellTerms = Eigen::Matrix<double, CELL_TERMS, 1>;
using Moments = Eigen::Matrix<double, CELL_TERMS, CELL_TERMS>;
using FieldRows = Eigen::Matrix<float, FIELD_TERMS, CELL_TERMS, Eigen::RowMajor>;
using LookSquare = Eigen::Matrix<float, LOOK_TERMS + 1, LOOK_TERMS + 1>;
constexpr int one_term = FIELD_TERMS;
constexpr int residual_term = CELL_TERMS - 1;

std::array<int, 3> strides_of(const Grid& grid) {
  return {1, int(grid.size[0]), int(grid.size[0] * grid.size[1])};
}

CellTerms terms_of_cell(const Compared& compared, int i) {
  const float* const mean = &compared.mean.values<float>()[i];
  const std::array<int, 3> step = strides_of(compared.mean.grid);
  CellTerms terms;
  for (int a = 0; a < 3; ++a) {
    terms[a] = SLOPE_GAIN * (mean[step[a]] - mean[-step[a]]) / (2 * compared.mean.grid.spacing_mm[0]);
    terms[one_term + 2 + a] = mean[step[a]] + mean[-step[a]] - 2 * mean[0];
  }
  terms[MEAN_TERM] = mean[0];
  terms[one_term] = 1;
  terms[one_term + 1] = mean[0] * mean[0];
  terms[one_term + 5] = (mean[step[2] + step[1]] + mean[-step[2] - step[1]] - mean[step[2] - step[1]] -
                         mean[step[1] - step[2]]) /
                        4;
  terms[one_term + SURFACE_LOOK] = compared.surface.values<float>()[i];
  terms[residual_term] = compared.image.values<float>()[i] - mean[0];
  return terms;
}

Moments moments_at(const DeviceImage& moments, std::size_t node) {
  const float* const stored = &moments.values<float>()[node * NODE_MOMENTS];
  Moments all;
  all.topRows<FIELD_TERMS>() = FieldRows::Map(stored).cast<double>();
  all.leftCols<FIELD_TERMS>() = FieldRows::Map(stored).transpose().cast<double>();
  all.bottomRightCorner<LOOK_TERMS + 1, LOOK_TERMS + 1>() =
      LookSquare::Map(stored + LOOK_MOMENTS).cast<double>();
  return all;
}

/// The moments of what that term does not explain.
Moments beside(const Moments& moments, int term, double least) {
  return moments - moments.col(term) * moments.row(term) / (moments(term, term) + least);
}

}  // namespace

void sample_plainly(const Member& member, const Region& region, const DeviceImage& sampled) {
  const image::Affine to_voxels = image::voxel_to_world(member.scan.grid).inverse() * member.to_scan;
  const image::Affine to_nodes = image::voxel_to_world(node_grid(sampled.grid)).inverse();
  const image::Trilinear nodes(node_grid(sampled.grid));
  const image::Trilinear voxels(member.scan.grid);
  const auto node_at = [&](int n) -> image::Point {
    return member.field ? image::Point(member.field.values<NodeValue>()[n].data()) : image::Point::Zero();
  };
  member.scan.view().visit([&](const auto* scan) {
    const auto voxel_at = [&](int i) { return float(scan[i]); };
    image::for_each_voxel(sampled.grid, [&](std::size_t i, const image::Vector& place) {
      const image::Point own = nodes.blend(node_at, image::point_of(to_nodes * place));
      const image::Point voxel = image::point_of(to_voxels * (place + own.head<3>().cast<double>().matrix()));
      const Eigen::Array3i node = (to_nodes * place).array().round().cast<int>();
      const auto [first, last] =
          region.spans.values<Region::Span>()[node[2] * region.listed.grid.size[1] + node[1]];
      int blanks = 0;
      voxels.around(voxel, [&](int k, float /*weight*/) { blanks += int(voxel_at(k) == member.blank); });
      const bool is_blank = blanks >= (member.is_stripped ? 1 : 8);
      const bool is_shown = node[0] >= first && node[0] <= last && voxels.contains(voxel) && !is_blank;
      const float value = is_shown ? voxels.blend(voxel_at, voxel) : image::unknown;
      sampled.values<float>()[i] = (value - member.zero) / (member.one - member.zero) * (1 + own[3]);
    });
  });
}

void sum_plainly(const Compared& compared, const Region& region, float tolerance,
                 const DeviceImage& moments) {
  const std::array<int, 3> step = strides_of(compared.mean.grid);
  float* stored = moments.values<float>().data();
  for (const Region::Node& node : region.nodes.values<Region::Node>()) {
    Moments sums = Moments::Zero();
    for (int c = 0; c < NODE_CELLS * NODE_CELLS * NODE_CELLS; ++c) {
      int i = 0;
      for (int a = 0, rest = c; a < 3; ++a, rest /= NODE_CELLS)
        i += (node[a] * NODE_CELLS + rest % NODE_CELLS) * step[a];
      const float depth = region.depth.values<float>()[i];
      if (!(depth >= region.low && depth <= region.high)) continue;
      if (const CellTerms terms = terms_of_cell(compared, i); terms.allFinite())
        sums += terms * terms.transpose();
    }
    const double misfit = beside(sums, MEAN_TERM, LEAST_BRIGHTNESS)(residual_term, residual_term);
    sums /= 1 + std::max(misfit, 0.0) / (std::max(sums(one_term, one_term), 1.0) * tolerance);
    FieldRows::Map(stored) = sums.topRows<FIELD_TERMS>().cast<float>();
    LookSquare::Map(stored + LOOK_MOMENTS) =
        sums.bottomRightCorner<LOOK_TERMS + 1, LOOK_TERMS + 1>().cast<float>();
    stored += NODE_MOMENTS;
  }
}

void total_plainly(const DeviceImage& moments, const Region& region, const DeviceImage& totals) {
  const image::Affine to_world = image::voxel_to_world(region.listed.grid);
  for (std::size_t n = 0; const Region::Node& node : region.nodes.values<Region::Node>()) {
    const image::Vector place = to_world * image::Vector(node[0], node[1], node[2]) / affine_unit_mm;
    // This takes a cell's terms to those of the totals.
    Eigen::MatrixXd widening = Eigen::MatrixXd::Zero(TOTAL_TERMS, CELL_TERMS);
    for (Eigen::Index a = 0; a < 3; ++a) widening.block<4, 1>(4 * a, a) = place.homogeneous();
    widening.bottomRightCorner<LOOK_TERMS + 1, LOOK_TERMS + 1>().setIdentity();
    const Moments own = moments_at(moments, n);
    const Moments varying = beside(own, one_term, 1e-6);
    Totals added = Totals::Zero();
    added.topRows<TOTAL_TERMS>() = widening * beside(own, MEAN_TERM, LEAST_BRIGHTNESS) * widening.transpose();
    added.row(TOTAL_TERMS).head<4>() << own(one_term, one_term), varying(MEAN_TERM, MEAN_TERM),
        varying(MEAN_TERM, residual_term), varying(residual_term, residual_term);
    float* const of_block = &totals.values<float>()[n++ / NODES_PER_BLOCK * added.size()];
    for (int k = 0; k < added.size(); ++k) of_block[k] += static_cast<float>(added.data()[k]);
  }
}

DeviceImage solve_plainly(const DeviceImage& field, const DeviceImage& moments, const Region& region,
                          const compute::Float8& weights, const compute::Float4& springs, int rounds) {
  const Grid& lattice = field.grid;
  const std::array<int, 3> step = strides_of(lattice);
  const Eigen::Matrix4d spring = Eigen::Vector4f(springs.data()).cast<double>().asDiagonal();
  const Eigen::Matrix4Xd start =
      Eigen::Matrix4Xf::Map(field.values<float>().data(), 4, Eigen::Index(lattice.voxels())).cast<double>();
  // Each node minimises its cells' squared residuals, plus the energy of the springs to its six neighbours.
  std::vector<Eigen::Matrix4d> inverses;
  Eigen::Matrix4Xd pulls = start;
  for (int n = 0; const std::int32_t place : region.listed.values<std::int32_t>()) {
    const Moments own = place < 0 ? Moments::Zero() : moments_at(moments, place);
    inverses.emplace_back((own.topLeftCorner<4, 4>() + 6 * spring).inverse());
    pulls.col(n) = own.topLeftCorner<4, 4>() * start.col(n) -
                   own.topRightCorner<4, 8>() * Eigen::Matrix<float, 8, 1>(weights.data()).cast<double>();
    ++n;
  }
  Eigen::Matrix4Xd before = start;
  Eigen::Matrix4Xd now = start;
  for (int round = 0; round < rounds; ++round, now.swap(before)) {
    for (int n = 0; n < now.cols(); ++n) {
      Eigen::Vector4d around = Eigen::Vector4d::Zero();
      for (int a = 0; a < 3; ++a) {
        const int at = n / step[a] % int(lattice.size[a]);
        around +=
            now.col(at > 0 ? n - step[a] : n) + now.col(at + 1 < int(lattice.size[a]) ? n + step[a] : n);
      }
      before.col(n) += momentum_in(round) * (inverses[n] * (pulls.col(n) + spring * around) - before.col(n));
    }
  }
  DeviceImage solved(lattice, field.type, field.channels);
  Eigen::Matrix4Xf::Map(solved.values<float>().data(), 4, now.cols()) = now.cast<float>();
  return solved;
}

void find_residuals_plainly(const Compared& compared, const compute::Float8& weights,
                            const DeviceImage& residuals) {
  const Eigen::Array3d last = image::point_of(residuals.grid.size).head<3>().cast<double>() - 1;
  const Eigen::Matrix<double, 8, 1> weight = Eigen::Matrix<float, 8, 1>(weights.data()).cast<double>();
  image::for_each_voxel(Grid{residuals.grid.size}, [&](std::size_t i, const image::Vector& cell) {
    const bool is_inside = (cell.array() > 0).all() && (cell.array() < last).all();
    residuals.values<float>()[i] =
        is_inside ? static_cast<float>(terms_of_cell(compared, int(i)).tail<8>().dot(weight))
                  : image::unknown;
  });
}

}  // namespace mixel::registration
