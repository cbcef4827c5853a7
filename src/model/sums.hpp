#pragma once

#include <array>
#include <vector>

#include "model/description.hpp"

namespace mixel::model {

/// The exponents of x, y and z in a monomial.
using Powers = std::array<int, 3>;

/// What a pass over the voxels adds up. For each component it has these quantities: a weight, the weighted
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

  Sums(const Description& model, int channels);

  static constexpr int quantities_per_component(int channels) { return 1 + channels + triangle(channels); }
  int quantities() const { return components_ * quantities_per_component(channels_); }
  int weight(int component) const { return component * quantities_per_component(channels_); }
  int residual(int component, int channel) const { return weight(component) + 1 + channel; }
  int product(int component, int row, int column) const {
    return residual(component, channels_) + triangle(row, column);
  }

  /// CSF is too thin and too varied to tell of the field, if two other tissues can.
  int first_bias_tissue() const { return tissues_ > 2 ? 1 : 0; }
  int tissues() const { return tissues_; }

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
  int tissues_;
  int components_;
  int channels_;
  std::vector<Column> columns_;
  std::vector<int> first_column_;
  std::vector<double> values_;
};

}  // namespace mixel::model
