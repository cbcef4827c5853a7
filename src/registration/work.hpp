#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "image/volume.hpp"
#include "mixel/profile.hpp"
#include "registration/displacement.hpp"

namespace mixel::registration {

/// What a device sets memory aside for.
inline constexpr std::size_t most_points = MOST_POINTS;
inline constexpr std::size_t most_volume_cells = MOST_VOLUME_CELLS;
inline constexpr std::size_t most_map_cells = 1'530'000;

using Features = std::array<float, FEATURES>;

/// Places, each with what is known of it. An image is in register with them when some weighted sum of their
/// features predicts it best, so the measure assumes no contrast (the correlation ratio of Roche et al.
/// 1998).
struct Points {
  /// The last coordinate is 1.
  std::vector<image::Point> places;
  std::vector<Features> features;
};

/// The sums over the points of the products of their terms: [term][term].
using Products = std::vector<double>;

/// Two images on one lattice, in units of the contrast between tissues. The fixed one may be NaN.
struct ImagePair {
  const image::Volume& fixed;
  const image::Volume& moving;
};

/// The weights of a blur, from the centre outwards.
using BlurWeights = std::array<float, REACH + 1>;
/// A Gaussian of 1.5 cells: the window that a cell's step is fitted to.
inline constexpr BlurWeights step_window{0.2707F, 0.2167F, 0.1113F, 0.0366F};
/// The window over which the images' mean difference is taken out, and the rounds between doing so.
inline constexpr BlurWeights offset_window{0.1429F, 0.1429F, 0.1429F, 0.1429F};
inline constexpr int rounds_per_offset = 4;

/// Maps that are read together, on cubic cells along the world's axes.
struct ByteMaps {
  using Cell = std::array<std::uint8_t, BYTE_MAPS>;

  Grid grid;
  std::span<const Cell> cells;
  /// Whether later runs will read them too, so that a device should keep its copy.
  bool lasting = false;
};

/// The first of RUN voxels along x, and a spare.
using Run = std::array<std::uint16_t, 4>;

/// Reading maps at the places to which an affine and then a displacement take a subject's voxels.
struct Warp {
  std::span<const Run> runs;
  image::Affine from_voxel;
  const Displacement& displacement;
  std::shared_ptr<const ByteMaps> maps;
  /// Gets the first so many maps: [run][map][voxel].
  std::span<std::uint8_t> values;
  /// Like the maps' grid, in cubic cells along the world's axes.
  const Grid& fine_grid;
  /// Unless empty, gets twice the index of the nearest fine cell, plus 1 where x is above 0: [run][voxel].
  std::span<std::int32_t> nearest;

  int map_count() const { return static_cast<int>(values.size() / (runs.size() * RUN)); }
};

/// The passes of a registration. The reference defines them, and a device must agree with it.
class Work {
 public:
  virtual ~Work() = default;

  /// Both must stay unchanged while products() is in use.
  virtual void set_points(const Points& points, const image::Volume& volume) = 0;
  /// For each of up to MOST_AFFINES, which take a point to the volume's cells.
  virtual std::vector<Products> products(std::span<const image::Affine> affines) = 0;

  /// Improves on `start`, so that fixed(x) is moving(x + shift(x)) but for a smooth offset. The result is to
  /// take that `extent` of it.
  virtual std::shared_ptr<const Level> deform(const ImagePair& images, const Displacement& start,
                                              Extent extent, int rounds) = 0;

  virtual void warp(const Warp& warp) = 0;

  /// Adds what a device has done.
  virtual void describe(Profile& /*profile*/) {}
};

}  // namespace mixel::registration
