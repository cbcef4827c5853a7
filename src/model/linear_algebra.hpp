#pragma once

#include <vector>

#include "model/dimensions.hpp"

// Keeps Eigen, which is slow to compile, in one file.
namespace mixel::model {

/// The lower-triangular W with W covariance W' = I, over the first `size` rows and columns.
ChannelMatrix inverse_cholesky_factor(const ChannelMatrix& covariance, int size);

// Of a symmetric matrix, these read only the elements [i * size + j] with j >= i.

/// Solves `matrix` x = `right` and overwrites `matrix`. Gives zeros unless it is positive definite.
std::vector<double> solve_positive_definite(std::vector<double>& matrix, std::vector<double> right);

std::vector<double> multiply(const std::vector<double>& matrix, const std::vector<double>& vector);

}  // namespace mixel::model
