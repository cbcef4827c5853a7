#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "../../cl_kernels/register/parameters.h"
#include "image/trilinear.hpp"
#include "image/volume.hpp"
#include "mixel/profile.hpp"

namespace mixel::registration {

/// What a device sets memory aside for.
inline constexpr std::size_t most_points = 1 << 16;
inline constexpr std::size_t most_volume_cells = 1 << 20;
inline constexpr std::size_t most_lattice_cells = 310'000;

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

/// The passes of a registration. The reference defines them, and a device must agree with it.
class Work {
 public:
  virtual ~Work() = default;

  /// Both must stay unchanged while products() is in use.
  virtual void set_points(const Points& points, const image::Volume& volume) = 0;
  virtual Products products(const image::Affine& point_to_cell) = 0;

  /// Improves `field`, in cells, so that fixed(x) is moving(x + field(x)) but for a smooth offset.
  virtual void deform(const ImagePair& images, int rounds, std::vector<image::Point>& field) = 0;

  /// Adds what a device has done.
  virtual void describe(Profile& /*profile*/) {}
};

}  // namespace mixel::registration
