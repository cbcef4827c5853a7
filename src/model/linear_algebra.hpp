#pragma once

#include <vector>

#include "model/dimensions.hpp"

// This keeps Eigen, which is slow to compile, in one file. A matrix that should be positive definite and is
// not gives an InputError.
namespace mixel::model {

/// The lower-triangular W with W covariance W' = I, over the first `size` rows and columns.
ChannelMatrix inverse_cholesky_factor(const ChannelMatrix& covariance, int size);

// Of a symmetric matrix, these read only the elements [i * size + j] with j >= i.

/// Solves `matrix` x = `right` and overwrites `matrix`.
std::vector<double> solve_positive_definite(std::vector<double>& matrix, std::vector<double> right);

std::vector<double> multiply(const std::vector<double>& matrix, const std::vector<double>& vector);

}  // namespace mixel::model
