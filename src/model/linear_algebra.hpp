#pragma once

#include <vector>

#include "model/dimensions.hpp"

// Keeps Eigen, which is slow to compile, in one file.
namespace mixel::model {

/// The lower-triangular W with W covariance W' = I, over the first `size` rows and columns.
ChannelMatrix inverse_cholesky_factor(const ChannelMatrix& covariance, int size);

/// Solves `matrix` x = `right` for a symmetric positive definite matrix; gives zeros for any other.
std::vector<double> solve_positive_definite(std::vector<double> matrix, std::vector<double> right);

/// The product of a symmetric matrix and a vector.
std::vector<double> multiply(const std::vector<double>& matrix, const std::vector<double>& vector);

}  // namespace mixel::model
