#include "model/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "mixel/error.hpp"

namespace mixel::model {
namespace {

template <class Factor>
void require_positive_definite(const Factor& factor) {
  // Eigen takes a NaN for a positive pivot.
  if (factor.info() == Eigen::Success && factor.matrixLLT().diagonal().allFinite()) return;
  throw InputError(
      "degenerate_fit",
      "The model's equations have no solution for this image. Check that it is a scan of a brain.");
}

}  // namespace

ChannelMatrix inverse_cholesky_factor(const ChannelMatrix& covariance, int size) {
  using Matrix = Eigen::Matrix<double, max_channels, max_channels>;
  Matrix matrix = Matrix::Identity();
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) matrix(i, j) = covariance[i][j];
  }
  const Eigen::LLT<Matrix> factor(matrix);
  require_positive_definite(factor);
  const Matrix solved = Matrix(factor.matrixL()).inverse();
  ChannelMatrix inverse{};
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j <= i; ++j) inverse[i][j] = solved(i, j);
  }
  return inverse;
}

std::vector<double> solve_positive_definite(std::vector<double>& matrix, std::vector<double> right) {
  const auto size = static_cast<Eigen::Index>(right.size());
  Eigen::Map<Eigen::MatrixXd> stored(matrix.data(), size, size);
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor(stored);
  require_positive_definite(factor);
  Eigen::Map<Eigen::VectorXd> solution(right.data(), size);
  factor.solveInPlace(solution);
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
