#include "model/linear_algebra.hpp"

#include <Eigen/Cholesky>

namespace mixel::model {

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
  Eigen::Map<Eigen::MatrixXd> in_place(matrix.data(), size, size);
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor(in_place);
  if (factor.info() != Eigen::Success) return std::vector<double>(right.size());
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
