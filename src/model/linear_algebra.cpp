#include "model/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <array>
#include <cmath>

#include "support/wide_vectors.hpp"

namespace mixel::model {
namespace {

/// Leaves the Cholesky factor in the upper triangle of a matrix that is stored by rows. Each round of a fit
/// waits for three of these, and at their size Eigen's takes over twice as long.
MIXEL_WIDE_VECTORS bool factorise(double* matrix, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    double* __restrict const row = matrix + i * size;
    std::size_t k = 0;
    for (; k + 4 <= i; k += 4) {
      const double* const a = matrix + k * size;
      const double *const b = a + size, *const c = b + size, *const d = c + size;
      const std::array times{a[i], b[i], c[i], d[i]};
      for (std::size_t j = i; j < size; ++j)
        row[j] -= (times[0] * a[j] + times[1] * b[j]) + (times[2] * c[j] + times[3] * d[j]);
    }
    for (; k < i; ++k) {
      const double* const a = matrix + k * size;
      const double times = a[i];
      for (std::size_t j = i; j < size; ++j) row[j] -= times * a[j];
    }
    if (!(row[i] > 0)) return false;
    const double scale = 1 / std::sqrt(row[i]);
    for (std::size_t j = i; j < size; ++j) row[j] *= scale;
  }
  return true;
}

}  // namespace

ChannelMatrix inverse_cholesky_factor(const ChannelMatrix& covariance, int size) {
  ChannelMatrix inverse{};
  Eigen::MatrixXd matrix(size, size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) matrix(i, j) = covariance[i][j];
  }
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor(matrix);
  const Eigen::MatrixXd solved = factor.matrixL().solve(Eigen::MatrixXd::Identity(size, size));
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j <= i; ++j) inverse[i][j] = solved(i, j);
  }
  return inverse;
}

std::vector<double> solve_positive_definite(std::vector<double>& matrix, std::vector<double> right) {
  const auto size = static_cast<Eigen::Index>(right.size());
  if (!factorise(matrix.data(), right.size())) return std::vector<double>(right.size());
  const Eigen::Map<const Eigen::MatrixXd> factor(matrix.data(), size, size);
  Eigen::Map<Eigen::VectorXd> solution(right.data(), size);
  factor.triangularView<Eigen::Lower>().solveInPlace(solution);
  factor.transpose().triangularView<Eigen::Upper>().solveInPlace(solution);
  return right;
}

std::vector<double> multiply(const std::vector<double>& matrix, const std::vector<double>& vector) {
  const auto size = static_cast<Eigen::Index>(vector.size());
  std::vector<double> product(vector.size());
  Eigen::Map<Eigen::VectorXd>(product.data(), size).noalias() =
      Eigen::Map<const Eigen::MatrixXd>(matrix.data(), size, size).selfadjointView<Eigen::Lower>() *
      Eigen::Map<const Eigen::VectorXd>(vector.data(), size);
  return product;
}

}  // namespace mixel::model
