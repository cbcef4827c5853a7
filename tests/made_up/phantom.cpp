#include "made_up/phantom.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace mixel::testing {
namespace {

/// The shares of CSF, GM and WM at a point of the unit ball, with boundaries `blur` wide.
std::array<double, 3> phantom_tissues(const std::array<double, 3>& p, double blur) {
  const auto inside = [blur](double depth) { return std::clamp(0.5 + depth / blur, 0.0, 1.0); };
  const double radius = std::hypot(p[0], p[1], p[2]);
  const double folds =
      std::sin(7 * p[0] + 1) * std::sin(6 * p[1] + 0.4) + 0.7 * std::sin(8 * p[2] + 2 * p[0]);
  const double ventricle = std::hypot(p[0] - 0.05, p[1] + 0.1, p[2]);
  const double tissue = std::min(inside(0.93 + 0.04 * folds - radius), inside(ventricle - 0.2));
  const double white = std::min({tissue, inside(0.7 + 0.1 * folds - radius), inside(ventricle - 0.3)});
  return {1 - tissue, tissue - white, white};
}

}  // namespace

Phantom make_phantom(const PhantomOptions& options) {
  Phantom phantom;
  phantom.grid = {options.size, options.spacing_mm};
  const std::size_t voxels = phantom.grid.voxels();
  phantom.image.resize(voxels);
  phantom.truth.resize(voxels);
  phantom.fractions.fill(phantom.image);
  phantom.field.assign(voxels, 1);

  std::mt19937 random(options.seed);
  std::normal_distribution<double> normal;
  const double noise_sd = options.noise * std::ranges::max(options.means);
  const double voxel_width = 2.0 / static_cast<double>(std::ranges::max(options.size));
  for (std::size_t i = 0; i < voxels; ++i) {
    std::array<double, 3> p{};
    for (std::size_t axis = 0, rest = i; axis < 3; rest /= options.size[axis++]) {
      p[axis] = 1.08 * ((2.0 * static_cast<double>(rest % options.size[axis]) + 1) / options.size[axis] - 1);
    }
    if (std::hypot(p[0], p[1], p[2]) > 1) continue;
    const std::array<double, 3> shares = phantom_tissues(p, voxel_width);
    double signal = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      phantom.fractions[k][i] = static_cast<float>(shares[k]);
      signal += shares[k] * options.means[k];
    }
    phantom.truth[i] = 1 + (std::ranges::max_element(shares) - shares.begin());
    phantom.field[i] =
        static_cast<float>(1 + options.bias / 2 * (0.7 * p[0] - 0.5 * p[1] + 0.4 * p[2] + p[0] * p[2] / 2));
    phantom.image[i] =
        static_cast<float>(std::max(signal * phantom.field[i] + noise_sd * normal(random), 0.5));
  }
  return phantom;
}

double mean_dice(const std::vector<std::uint8_t>& a, const std::vector<std::uint8_t>& b) {
  double total = 0;
  for (int label = 1; label <= 3; ++label) {
    double both = 0;
    for (std::size_t i = 0; i < a.size(); ++i) both += static_cast<double>(a[i] == label && b[i] == label);
    total += 2 * both / static_cast<double>(std::ranges::count(a, label) + std::ranges::count(b, label));
  }
  return total / 3;
}

double differing_share(const std::vector<std::uint8_t>& a, const std::vector<std::uint8_t>& b) {
  double labelled = 0;
  double differing = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    labelled += static_cast<double>(a[i] != 0 || b[i] != 0);
    differing += static_cast<double>(a[i] != b[i]);
  }
  return differing / labelled;
}

}  // namespace mixel::testing
