#pragma once

#include <algorithm>
#include <array>

#include "model/dimensions.hpp"
#include "model/sums.hpp"

namespace mixel::model {

/// The logarithm of one channel's field: a polynomial in the coordinates of the three axes.
struct BiasField {
  static constexpr int side = bias_degree + 1;
  static constexpr double largest_log = LARGEST_LOG_FIELD;
  /// The coefficients of the powers of x along one row.
  using Row = std::array<double, side>;

  /// [power of z][power of y][power of x]
  std::array<double, side * side * side> coefficients{};

  static constexpr int index(const Powers& powers) {
    return (powers[2] * side + powers[1]) * side + powers[0];
  }

  Row row(double y, double z) const {
    Row along_x{};
    double z_power = 1;
    for (int c = 0; c < side; ++c, z_power *= z) {
      double yz_power = z_power;
      for (int b = 0; b + c < side; ++b, yz_power *= y) {
        // The terms beyond the degree are 0, and a loop of fixed length is quicker.
        for (int a = 0; a < side; ++a) along_x[a] += coefficients[index({a, b, c})] * yz_power;
      }
    }
    return along_x;
  }

  static double log_field(const Row& along_x, double x) {
    double value = 0;
    for (int a = bias_degree; a >= 0; --a) value = value * x + along_x[a];
    return std::clamp(value, -largest_log, largest_log);
  }
};

}  // namespace mixel::model
