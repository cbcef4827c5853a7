#pragma once

#include <cstdint>
#include <vector>

#include "mixel/image.hpp"

namespace mixel::roofline {

/// Work for the engine when the user gives none: a T1 with noise and a bias field.
struct SyntheticBrain {
  Grid grid;
  std::vector<std::uint8_t> voxels;
};

/// The built-in atlas's brain, which registration can work on, with `side` voxels along each axis of its box.
SyntheticBrain synthetic_anatomy(std::size_t side);

}  // namespace mixel::roofline
