#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mixel/image.hpp"

namespace mixel::testing {

struct PhantomOptions {
  std::array<std::size_t, 3> size{44, 50, 40};
  std::array<double, 3> spacing_mm{1, 1, 1};
  /// Standard deviation, as a share of the brightest tissue.
  double noise = 0.03;
  /// From the weakest to the strongest point of the field, as a share of its middle.
  double bias = 0.2;
  unsigned seed = 1;
  /// Of CSF, GM and WM.
  std::array<double, 3> means{35, 85, 125};
};

/// A skull-stripped brain: an ellipsoid of folded white matter under grey matter and CSF, round a ventricle.
struct Phantom {
  Grid grid;
  /// Positive in the brain, 0 outside.
  std::vector<float> image;
  std::vector<std::uint8_t> truth;
  std::array<std::vector<float>, 3> fractions;
  std::vector<float> field;

  ImageView view() const { return {image.data(), grid}; }
};

Phantom make_phantom(const PhantomOptions& options = {});

/// The mean over labels 1 to 3 of Dice's coefficient.
double mean_dice(const std::vector<std::uint8_t>& a, const std::vector<std::uint8_t>& b);

/// The share of the voxels labelled in either whose labels differ.
double differing_share(const std::vector<std::uint8_t>& a, const std::vector<std::uint8_t>& b);

}  // namespace mixel::testing
