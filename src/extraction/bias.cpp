#include "extraction/bias.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "extraction/morphology.hpp"

namespace mixel::extraction {
namespace {

/// The logarithm of the field is a polynomial of this degree.
constexpr int degree = 4;
constexpr int terms = (degree + 1) * (degree + 2) * (degree + 3) / 6;
using Terms = std::array<double, terms>;
using Powers = std::array<double, degree + 1>;

constexpr std::array<Cell, terms> exponents = [] {
  std::array<Cell, terms> all{};
  std::size_t next = 0;
  for (int z = 0; z <= degree; ++z)
    for (int y = 0; y + z <= degree; ++y)
      for (int x = 0; x + y + z <= degree; ++x) all[next++] = {x, y, z};
  return all;
}();

/// Coordinates about the centre of the samples, in units of a brain's radius, and held still well beyond
/// them.
class Coordinates {
 public:
  explicit Coordinates(const Box& samples) : samples_(samples) {}

  Powers powers(int axis, int position) const {
    const double half = (samples_.size[axis] - 1) / 2.0;
    const double reach = half + 10 / cell_mm;
    const double x = std::clamp(position - samples_.first[axis] - half, -reach, reach) * cell_mm / 70;
    return {1, x, x * x, x * x * x, x * x * x * x};
  }

  Terms basis(const Cell& cell) const {
    const std::array<Powers, 3> p{powers(0, cell[0]), powers(1, cell[1]), powers(2, cell[2])};
    Terms values{};
    for (int k = 0; k < terms; ++k)
      values[k] = p[0][exponents[k][0]] * p[1][exponents[k][1]] * p[2][exponents[k][2]];
    return values;
  }

 private:
  Box samples_;
};

/// Solves a positive definite system by elimination.
Terms solve(std::array<Terms, terms> matrix, Terms right) {
  for (int pivot = 0; pivot < terms; ++pivot) {
    for (int row = 0; row < terms; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (int column = pivot; column < terms; ++column)
        matrix[row][column] -= factor * matrix[pivot][column];
      right[row] -= factor * right[pivot];
    }
  }
  for (int k = 0; k < terms; ++k) right[k] /= matrix[k][k];
  return right;
}

/// The samples in a cube of 10 mm, over which the field is nearly constant.
struct Bin {
  Terms basis{};
  std::vector<float> logs;
};

std::vector<Bin> bin_samples(const Field& image, const Region& samples, const Box& around) {
  // Counting from the centre outwards gives a flipped image the same bins.
  const auto bin_of = [&](int axis, int position) {
    const int twice = 2 * (position - around.first[axis]) - (around.size[axis] - 1);
    return (std::abs(twice) + 5) / 10 * (twice < 0 ? -1 : 1);
  };
  Box lattice;
  for (int axis = 0; axis < 3; ++axis) {
    lattice.first[axis] = bin_of(axis, around.first[axis]);
    lattice.size[axis] = 1 - 2 * lattice.first[axis];
  }
  const Coordinates coordinates(around);
  std::vector<Bin> bins(lattice.cells());
  around.for_each([&](int, const Cell& cell) {
    const int i = image.box.index(cell);
    if (!samples[i] || image[i] <= 0) return;
    Bin& bin = bins[lattice.index({bin_of(0, cell[0]), bin_of(1, cell[1]), bin_of(2, cell[2])})];
    bin.logs.push_back(std::log(image[i]));
    const Terms basis = coordinates.basis(cell);
    for (int k = 0; k < terms; ++k) bin.basis[k] += basis[k];
  });
  std::erase_if(bins, [](const Bin& bin) { return bin.logs.empty(); });
  for (Bin& bin : bins)
    for (double& term : bin.basis) term /= static_cast<double>(bin.logs.size());
  return bins;
}

/// Reweighted least squares that climbs to the brightest tissue among the samples.
Terms fit_polynomial(const std::vector<Bin>& bins) {
  Terms coefficients{};
  for (int round = 0; round < 6; ++round) {
    std::array<Terms, terms> matrix{};
    Terms right{};
    for (const Bin& bin : bins) {
      double fitted = 0;
      for (int k = 0; k < terms; ++k) fitted += coefficients[k] * bin.basis[k];
      double weights = 0;
      double sum = 0;
      for (const float value : bin.logs) {
        const double misfit = round == 0 ? 0 : (value - fitted) / (value < fitted ? 0.08 : 0.2);
        const double weight = 1 / (1 + misfit * misfit * misfit * misfit);
        weights += weight;
        sum += weight * value;
      }
      for (int row = 0; row < terms; ++row) {
        right[row] += sum * bin.basis[row];
        for (int k = 0; k < terms; ++k) matrix[row][k] += weights * bin.basis[row] * bin.basis[k];
      }
    }
    // A ridge that stiffens with the order keeps the field tame where there are no samples.
    constexpr Powers ridge{0, 1e-5, 1e-4, 5e-4, 1e-3};
    const double total = matrix[0][0];
    for (int k = 0; k < terms; ++k)
      matrix[k][k] += total * ridge[exponents[k][0] + exponents[k][1] + exponents[k][2]];
    coefficients = solve(matrix, right);
  }
  return coefficients;
}

}  // namespace

Field without_bias(const Field& image, const Region& samples) {
  const Box around = bounds(samples);
  const std::vector<Bin> bins = bin_samples(image, samples, around);
  if (bins.empty()) return image;
  const Terms coefficients = fit_polynomial(bins);

  const Coordinates coordinates(around);
  // No polynomial may stray far beyond the intensities that it was fitted to.
  float lowest = bins.front().logs.front();
  float highest = lowest;
  for (const Bin& bin : bins) {
    lowest = std::min(lowest, std::ranges::min(bin.logs));
    highest = std::max(highest, std::ranges::max(bin.logs));
  }
  std::vector<float> xs(image.box.size[0]);
  for (int i = 0; i < image.box.size[0]; ++i)
    xs[i] = static_cast<float>(coordinates.powers(0, image.box.first[0] + i)[1]);
  Field flat = image;
  image.box.rows().for_each([&](int row, const Cell& cell) {
    const Powers y = coordinates.powers(1, cell[1]);
    const Powers z = coordinates.powers(2, cell[2]);
    Powers along{};
    for (int k = 0; k < terms; ++k)
      along[exponents[k][0]] += coefficients[k] * y[exponents[k][1]] * z[exponents[k][2]];
    float* const values = &flat[row * image.box.size[0]];
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const double x = xs[i];
      const auto logarithm =
          static_cast<float>(along[0] + x * (along[1] + x * (along[2] + x * (along[3] + x * along[4]))));
      values[i] *= std::exp(-std::clamp(logarithm, lowest - 0.5F, highest + 0.5F));
    }
  });
  return flat;
}

}  // namespace mixel::extraction
