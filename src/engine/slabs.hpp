#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "model/layout.hpp"

namespace mixel::engine {

/// Whole layers of cells that are on the device together.
struct Slab {
  std::uint32_t first_block = 0;
  std::uint32_t end_block = 0;
  std::uint32_t first_strip = 0;
  std::uint32_t end_strip = 0;
  std::uint32_t first_plane = 0;
  std::uint32_t end_plane = 0;
};

struct SlabPlan {
  std::vector<Slab> slabs;
  /// The most in any one slab.
  std::size_t strips = 0;
  std::size_t planes = 0;
};

/// The fewest slabs of equal thickness that `fits` accepts; if it accepts none, the thinnest there can be.
SlabPlan plan_slabs(const model::Layout& layout, const std::function<bool(const SlabPlan&)>& fits);

}  // namespace mixel::engine
