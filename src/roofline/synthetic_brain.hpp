#pragma once

#include <cstdint>
#include <vector>

#include "mixel/image.hpp"

namespace mixel::roofline {

/// Work for the engine when the user gives none: a ball of three folded tissues, with noise and a bias field.
struct SyntheticBrain {
  Grid grid;
  std::vector<std::uint8_t> voxels;
};

/// A cube of `side` voxels that spans 160 mm.
SyntheticBrain synthetic_brain(std::size_t side);

}  // namespace mixel::roofline
