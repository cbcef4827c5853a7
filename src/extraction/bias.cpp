#include "extraction/bias.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "support/quick_exp.hpp"

namespace mixel::extraction {
namespace {

/// The logarithm of the field is a polynomial of this degree.
constexpr int degree = 4;
constexpr int terms = (degree + 1) * (degree + 2) * (degree + 3) / 6;
using Terms = Eigen::Vector<double, terms>;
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

 private:
  Box samples_;
};

/// The samples in cubes of 10 mm, over which the field is nearly constant: those that lie side by side.
struct Layer {
  /// For each cube, the mean of each term and the logarithms of the intensities.
  Eigen::MatrixXd basis;
  std::vector<std::vector<float>> logs;
  float lowest = std::numeric_limits<float>::max();
  float highest = std::numeric_limits<float>::lowest();
};

/// Counting from the centre outwards gives a flipped image the same cubes.
int cube_of(const Box& around, int axis, int position) {
  const auto from_centre = [&](int offset) {
    const int twice = 2 * offset - (around.size[axis] - 1);
    return (std::abs(twice) + 5) / 10 * (twice < 0 ? -1 : 1);
  };
  return from_centre(position - around.first[axis]) - from_centre(0);
}

int cubes_along(const Box& around, int axis) {
  return cube_of(around, axis, around.first[axis] + around.size[axis] - 1) + 1;
}

Layer gather_layer(const Field& image, const Region& samples, const Box& around, int number) {
  const Coordinates coordinates(around);
  const Cell& origin = samples.box.first;
  const int across = cubes_along(around, 0);
  std::vector<Terms> sums(across * cubes_along(around, 1), Terms::Zero());
  std::vector<std::vector<float>> logs(sums.size());
  const auto add_run = [&](const Run& run) {
    const Powers y = coordinates.powers(1, origin[1] + run.y);
    const Powers z = coordinates.powers(2, origin[2] + run.z);
    const float* const row = &image[index_of(run, image.box) - run.first];
    for (int x = run.first; x < run.end;) {
      const int column = cube_of(around, 0, origin[0] + x);
      const int cube = cube_of(around, 1, origin[1] + run.y) * across + column;
      Powers along{};
      for (; x < run.end && cube_of(around, 0, origin[0] + x) == column; ++x) {
        if (row[x] <= 0) continue;
        logs[cube].push_back(std::log(row[x]));
        std::ranges::transform(along, coordinates.powers(0, origin[0] + x), along.begin(), std::plus());
      }
      for (int k = 0; k < terms; ++k)
        sums[cube][k] += along[exponents[k][0]] * y[exponents[k][1]] * z[exponents[k][2]];
    }
  };
  for (int z = around.first[2]; z < around.first[2] + around.size[2]; ++z) {
    if (cube_of(around, 2, z) == number) samples.for_each_run(z - origin[2], add_run);
  }
  Layer layer{
      Eigen::MatrixXd(terms, std::ssize(logs) - std::ranges::count(logs, 0, &std::vector<float>::size))};
  for (std::size_t cube = 0; cube < logs.size(); ++cube) {
    if (logs[cube].empty()) continue;
    layer.basis.col(std::ssize(layer.logs)) = sums[cube] / static_cast<double>(logs[cube].size());
    layer.lowest = std::min(layer.lowest, std::ranges::min(logs[cube]));
    layer.highest = std::max(layer.highest, std::ranges::max(logs[cube]));
    layer.logs.push_back(std::move(logs[cube]));
  }
  return layer;
}

/// The lower triangle of the normal equations, and their right side.
struct Equations {
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(terms, terms);
  Terms right = Terms::Zero();
};

Equations equations_of(const Layer& layer, const Terms& coefficients, bool reweighted) {
  const float per_darker = reweighted ? 1 / 0.08F : 0;
  const float per_brighter = reweighted ? 1 / 0.2F : 0;
  Equations equations;
  Eigen::MatrixXd weighted = layer.basis;
  for (int cube = 0; cube < layer.basis.cols(); ++cube) {
    const auto fitted = static_cast<float>(coefficients.dot(layer.basis.col(cube)));
    double weights = 0;
    double sum = 0;
    for (const float value : layer.logs[cube]) {
      const float misfit = std::max((fitted - value) * per_darker, (value - fitted) * per_brighter);
      const double weight = 1 / (1 + misfit * misfit * misfit * misfit);
      weights += weight;
      sum += weight * value;
    }
    equations.right += sum * layer.basis.col(cube);
    weighted.col(cube) *= std::sqrt(weights);
  }
  if (weighted.cols() > 0) equations.matrix.selfadjointView<Eigen::Lower>().rankUpdate(weighted);
  return equations;
}

/// Reweighted least squares that climbs to the brightest tissue among the samples.
Terms fit_polynomial(const std::vector<Layer>& layers) {
  Terms coefficients = Terms::Zero();
  std::vector<Equations> of_layers(layers.size());
  for (int round = 0; round < 6; ++round) {
    share_out(static_cast<int>(layers.size()),
              [&](int i) { of_layers[i] = equations_of(layers[i], coefficients, round > 0); });
    Equations all;
    for (const Equations& some : of_layers) {
      all.matrix += some.matrix;
      all.right += some.right;
    }
    // A ridge that stiffens with the order keeps the field tame where there are no samples.
    constexpr Powers ridge{0, 1e-5, 1e-4, 5e-4, 1e-3};
    const double total = all.matrix(0, 0);
    for (int k = 0; k < terms; ++k)
      all.matrix(k, k) += total * ridge[exponents[k][0] + exponents[k][1] + exponents[k][2]];
    coefficients = all.matrix.llt().solve(all.right);
  }
  return coefficients;
}

}  // namespace

Field without_bias(const Field& image, const Region& samples) {
  const Box around = bounds(samples);
  if (around.cells() == 0) return image;
  std::vector<Layer> layers(cubes_along(around, 2));
  share_out(static_cast<int>(layers.size()),
            [&](int i) { layers[i] = gather_layer(image, samples, around, i); });
  // No polynomial may stray far beyond the intensities that it was fitted to.
  const float lowest = std::ranges::min_element(layers, {}, &Layer::lowest)->lowest - 0.5F;
  const float highest = std::ranges::max_element(layers, {}, &Layer::highest)->highest + 0.5F;
  if (lowest > highest) return image;
  const Terms coefficients = fit_polynomial(layers);

  const Coordinates coordinates(around);
  std::vector<float> xs(image.box.size[0]);
  for (int i = 0; i < image.box.size[0]; ++i)
    xs[i] = static_cast<float>(coordinates.powers(0, image.box.first[0] + i)[1]);
  Field flat(image.box);
  share_out(image.box.size[2], [&](int plane) {
    const Powers z = coordinates.powers(2, image.box.first[2] + plane);
    for (int row = 0; row < image.box.size[1]; ++row) {
      const Powers y = coordinates.powers(1, image.box.first[1] + row);
      Powers sums{};
      for (int k = 0; k < terms; ++k)
        sums[exponents[k][0]] += coefficients[k] * y[exponents[k][1]] * z[exponents[k][2]];
      std::array<float, degree + 1> along{};
      std::ranges::copy(sums, along.begin());
      const int first = index_of({0, 0, row, plane}, image.box);
      fill_with(&flat[first], 0, image.box.size[0], [=, values = &image[first], at = xs.data()](int i) {
        const float x = at[i];
        const float logarithm = along[0] + x * (along[1] + x * (along[2] + x * (along[3] + x * along[4])));
        return values[i] * support::quick_exp(-std::min(std::max(logarithm, lowest), highest));
      });
    }
  });
  return flat;
}

}  // namespace mixel::extraction
