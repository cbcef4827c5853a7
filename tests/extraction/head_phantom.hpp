#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "extraction/overlap.hpp"
#include "mixel/image.hpp"

namespace mixel::test {

enum class Part : std::uint8_t { air, csf, grey, white, bone, fat, muscle, eye, cord, spinal_csf };

struct HeadRecipe {
  std::array<double, 3> spacing_mm{2, 2, 2};
  /// The view from bottom to top, in mm from the middle of the cerebrum. The shoulders begin at -150.
  std::array<double, 2> height_mm{-120, 80};
  /// Scales the anatomy and the view.
  double scale = 1;
  bool t2 = false;
  /// Rician, as a share of white matter in T1.
  double noise = 0.03;
  /// The change in the logarithm of the bias field from the middle of the brain to its edge.
  double bias = 0.1;
  unsigned seed = 1;
};

/// A folded cerebrum with ventricles, a cerebellum and a spinal cord, in a skull with scalp, eyes, neck and
/// shoulders.
struct Head {
  Grid grid;
  std::vector<float> voxels;
  std::vector<Part> parts;

  explicit Head(const HeadRecipe& recipe = {});

  ImageView view() const { return {voxels.data(), grid}; }
  /// CSF, grey and white matter within the skull.
  Mask brain() const;
  /// The share of a part that lies in the mask.
  double share_in(const Mask& mask, Part part) const;
  /// Sets all but the brain to `background`.
  void strip(float background);
};

}  // namespace mixel::test
