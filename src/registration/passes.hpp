#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ops/pack.hpp"
#include "registration/displacement.hpp"

// The passes of a registration. src/registration/reference.cpp defines them, and a device must agree with it.
namespace mixel::registration {

/// A place with what is known of it. An image is in register with such points when some weighted sum of their
/// features predicts it best, so the measure assumes no contrast (the correlation ratio of Roche et al.
/// 1998).
struct Landmark {
  image::Point place;
  std::array<float, FEATURES> features{};
};

/// Landmarks on the device.
struct Points {
  Points() = default;
  explicit Points(const std::vector<Landmark>& landmarks);

  std::size_t count = 0;
  /// [block][x, y, z, and the features][point of the block]
  DeviceImage columns;
};

/// The sums over the points of the products of their terms: [term][term].
using Products = std::vector<double>;

/// `to_cell` takes a point to the cells of the volume, which holds floats that may be NaN.
Products products(Queue& queue, const Points& points, const DeviceImage& volume,
                  const image::Affine& to_cell);

/// The weights of a blur, from the centre outwards.
using BlurWeights = std::array<float, REACH + 1>;

/// A Gaussian of 1.5 cells: the window that a cell's step is fitted to.
inline constexpr BlurWeights step_window{0.2707F, 0.2167F, 0.1113F, 0.0366F};
/// The window over which the images' mean difference is taken out, and the rounds between doing so.
inline constexpr BlurWeights offset_window{0.1429F, 0.1429F, 0.1429F, 0.1429F};
inline constexpr int rounds_per_offset = 4;

struct Deformed {
  /// A level of a Displacement.
  DeviceImage shifts;
  /// The moving image under it, or NaN where the fixed one is and where a cell cannot move.
  DeviceImage warped;
};

/// Improves on `start`, so that fixed(x) is moving(x + shift(x)) but for a smooth offset. Both images lie on
/// one lattice, in units of the contrast between tissues. The fixed one may be NaN. All rounds are queued at
/// once.
Deformed deform(Queue& queue, const DeviceImage& fixed, const DeviceImage& moving, const Displacement& start,
                int rounds);

/// Reading maps at the places to which an affine and then a displacement take the voxels of a layout's box.
struct Warp {
  image::Affine from_voxel;
  Displacement displacement;
  /// BYTE_MAPS bytes in each cell. The cells are cubes along the world's axes.
  DeviceImage maps;
  /// Packed bytes, which get the first so many of the maps.
  DeviceImage values;
  /// Unless this packed image of int32 is empty, it gets twice the index of the nearest cell of `fine_grid`,
  /// plus 1 where x is above 0. Those cells too are cubes along the world's axes.
  DeviceImage nearest = {};
  Grid fine_grid = {};
};

void warp(Queue& queue, const ops::Strips& strips, const Warp& warp);

}  // namespace mixel::registration
