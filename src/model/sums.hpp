#pragma once

#include <array>
#include <vector>

#include "model/dimensions.hpp"

namespace mixel::model {

/// The exponents of x, y and z in a monomial.
using Powers = std::array<int, 3>;

/// What a pass over the voxels adds up. For each tissue it has these quantities: a weight, the weighted
/// residual of each channel, and the weighted products of residuals. Those that the bias fit needs are also
/// summed times monomials of the position.
class Sums {
 public:
  /// Exponents run from 0 to below this.
  static constexpr int powers = 2 * bias_degree + 1;

  /// A quantity times a power of x. Each is summed times every y^b z^c.
  struct Column {
    int quantity;
    int x_power;
  };

  Sums(int classes, int channels);

  static constexpr int quantities_per_tissue(int channels) { return 1 + channels + triangle(channels); }
  int quantities() const { return classes_ * quantities_per_tissue(channels_); }
  int weight(int tissue) const { return tissue * quantities_per_tissue(channels_); }
  int residual(int tissue, int channel) const { return weight(tissue) + 1 + channel; }
  int product(int tissue, int row, int column) const {
    return residual(tissue, channels_) + triangle(row, column);
  }

  /// CSF is too thin and too varied to tell of the field, if two other tissues can.
  int first_bias_tissue() const { return classes_ > 2 ? 1 : 0; }

  const std::vector<Column>& columns() const { return columns_; }
  /// [column][power of z][power of y]
  std::vector<double>& values() { return values_; }
  const std::vector<double>& values() const { return values_; }

  /// Where a monomial's sum lies among those of its quantity. The place of a product is the sum of the
  /// places.
  static constexpr int place(const Powers& times) {
    return (times[0] * powers + times[2]) * powers + times[1];
  }
  const double* moments(int quantity) const { return &values_[place({first_column_[quantity], 0, 0})]; }
  double of(int quantity, const Powers& times = {}) const { return moments(quantity)[place(times)]; }

 private:
  int classes_;
  int channels_;
  std::vector<Column> columns_;
  std::vector<int> first_column_;
  std::vector<double> values_;
};

}  // namespace mixel::model
