#include "model/bias_fit.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "model/linear_algebra.hpp"

namespace mixel::model {
namespace {

constexpr double least_stiffness = 1e-6;
/// Stiffness for each unit of variance between the two tissues' own fields.
constexpr double stiffness_per_disagreement = 0.05;
/// Pins what the mask's shape leaves undecided, such as a radial field on concentric shells.
constexpr double ridge = 2e-5;

std::vector<double> combine(std::vector<double> a, const std::vector<double>& b, double times) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += times * b[i];
  return a;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double falling_factorial(int from, int factors) {
  double product = 1;
  for (int i = 0; i < factors; ++i) product *= from - i;
  return product;
}

/// Along one axis, the mean product of the derivatives of two powers, over the factorial of their order:
/// [power][power][order].
using DerivativeProducts = std::array<std::array<std::array<double, 4>, BiasField::side>, BiasField::side>;

DerivativeProducts derivative_products(double length) {
  DerivativeProducts products{};
  for (int p = 0; p < BiasField::side; ++p) {
    for (int q = p % 2; q < BiasField::side; q += 2) {
      for (int d = 0; d <= std::min({3, p, q}); ++d) {
        products[p][q][d] = falling_factorial(p, d) * falling_factorial(q, d) / falling_factorial(d, d) /
                            (p + q - 2 * d + 1) / std::pow(length, 2 * d);
      }
    }
  }
  return products;
}

/// The mean over the box of the products of all third derivatives of two monomials.
double third_derivative_product(const Powers& p, const Powers& q,
                                const std::array<DerivativeProducts, 3>& along) {
  double total = 0;
  for (int x = 0; x <= 3; ++x) {
    for (int y = 0; x + y <= 3; ++y) {
      total += along[0][p[0]][q[0]][x] * along[1][p[1]][q[1]][y] * along[2][p[2]][q[2]][3 - x - y];
    }
  }
  return falling_factorial(3, 3) * total;
}

}  // namespace

BiasFit::BiasFit(const std::array<Axis, 3>& axes) {
  constexpr int voxels_per_degree = 4;
  constexpr double thinnest = 0.1;
  Powers highest{};
  std::array<double, 3> lengths{};
  for (int a = 0; a < 3; ++a) {
    highest[a] = std::min(bias_degree, axes[a].size / voxels_per_degree);
    lengths[a] = axes[a].size * axes[a].spacing_mm;
  }
  const double longest = std::ranges::max(lengths);
  std::array<DerivativeProducts, 3> along{};
  for (int a = 0; a < 3; ++a) along[a] = derivative_products(std::max(lengths[a] / longest, thinnest));

  for (int c = 0; c <= highest[2]; ++c) {
    for (int b = 0; b <= highest[1]; ++b) {
      for (int a = 0; a <= highest[0] && a + b + c <= bias_degree; ++a) {
        if (a + b + c > 0) terms_.push_back({a, b, c});
      }
    }
  }
  const std::size_t size = terms_.size();
  roughness_.resize(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    places_.push_back(Sums::place(terms_[i]));
    for (std::size_t j = i; j < size; ++j)
      roughness_[i * size + j] = third_derivative_product(terms_[i], terms_[j], along);
  }
}

void BiasFit::set_up(const Sums& sums, const std::vector<Tissue>& tissues, int channel, int first_tissue,
                     Equations& equations) const {
  constexpr double dimmest_mean = 0.05;
  const std::size_t size = terms_.size();
  equations.matrix.assign(size * size, 0);
  equations.right.assign(size, 0);
  std::vector<double> means(size);
  for (int k = first_tissue; k < sums.tissues(); k += 2) {
    const double* weights = sums.moments(sums.weight(k));
    const double* residuals = sums.moments(sums.residual(k, channel));
    const double total = weights[0] + 1;
    const double brightness = std::max(tissues[k].mean[channel], dimmest_mean);
    for (std::size_t i = 0; i < size; ++i) means[i] = weights[places_[i]] / total;
    for (std::size_t i = 0; i < size; ++i) {
      equations.right[i] += (residuals[places_[i]] - means[i] * residuals[0]) / brightness;
      const double* times_term = weights + places_[i];
      const double term_sum = times_term[0];
      double* row = &equations.matrix[i * size];
      for (std::size_t j = i; j < size; ++j) row[j] += times_term[places_[j]] - term_sum * means[j];
    }
  }
}

std::vector<double> BiasFit::solve_penalised(const Equations& equations, double weight, double stiffness) {
  const std::size_t size = terms_.size();
  factor_.resize(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t at = i * size + i; at < (i + 1) * size; ++at)
      factor_[at] = equations.matrix[at] + weight * stiffness * roughness_[at];
    factor_[i * size + i] += weight * ridge;
  }
  return solve_positive_definite(factor_, equations.right);
}

double BiasFit::mean_over(const Sums& sums, int tissue, const std::vector<double>& coefficients) const {
  double total = 0;
  for (std::size_t i = 0; i < terms_.size(); ++i)
    total += coefficients[i] * sums.of(sums.weight(tissue), terms_[i]);
  return total / (sums.of(sums.weight(tissue)) + 1);
}

BiasStep BiasFit::step(const Sums& sums, const std::vector<Tissue>& tissues, int channel,
                       const BiasField& field, double relaxation) {
  const int classes = sums.tissues();
  const int first = sums.first_bias_tissue();
  BiasStep step{{}, std::vector<double>(tissues.size()), 0};
  if (terms_.empty()) return step;
  double weight = 0;
  for (int k = first; k < classes; ++k) weight += sums.of(sums.weight(k)) + 1;

  set_up(sums, tissues, channel, first, joint_);
  set_up(sums, tissues, channel, first + 1, other_);
  const std::vector<double> difference = combine(solve_penalised(joint_, weight / 2, least_stiffness),
                                                 solve_penalised(other_, weight / 2, least_stiffness), -1);
  joint_.matrix = combine(std::move(joint_.matrix), other_.matrix, 1);
  const auto variance_of = [&](const std::vector<double>& coefficients) {
    return std::max(dot(coefficients, multiply(joint_.matrix, coefficients)) / weight, 0.0);
  };
  const double disagreement = variance_of(difference);
  const double stiffness = least_stiffness + stiffness_per_disagreement * disagreement;

  std::vector<double> present;
  present.reserve(terms_.size());
  for (const Powers& term : terms_) present.push_back(field.coefficients[BiasField::index(term)]);
  joint_.right = combine(joint_.right, other_.right, 1);
  joint_.right = combine(joint_.right, multiply(roughness_, present), -weight * stiffness / relaxation);
  joint_.right = combine(joint_.right, present, -weight * ridge / relaxation);
  std::vector<double> change = solve_penalised(joint_, weight, stiffness);
  for (double& coefficient : change) coefficient *= relaxation;

  const std::vector<double> next = combine(present, change, 1);
  double mean_change = 0;
  double& constant = step.change.coefficients[0];
  constant = -field.coefficients[0];
  for (int k = first; k < classes; ++k) {
    const double share = (sums.of(sums.weight(k)) + 1) / weight;
    step.tissue_shift[k] = mean_over(sums, k, change);
    mean_change += share * step.tissue_shift[k];
    constant -= share * mean_over(sums, k, next);
  }
  std::fill_n(step.tissue_shift.begin(), first, mean_change);
  std::fill(step.tissue_shift.begin() + classes, step.tissue_shift.end(), mean_change);
  for (double& shift : step.tissue_shift) shift += constant;
  for (std::size_t i = 0; i < terms_.size(); ++i)
    step.change.coefficients[BiasField::index(terms_[i])] = change[i];
  step.size = std::sqrt(variance_of(change));
  return step;
}

}  // namespace mixel::model
