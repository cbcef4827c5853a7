#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace mixel::compute {

/// Planes of a volume that are on the device together, with their blocks of work and their packed strips.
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

/// Joins `layers`, the thinnest slabs there can be, into the fewest of equal thickness that `fits` accepts.
/// If it accepts none, they stay as they are.
SlabPlan plan_slabs(const std::vector<Slab>& layers, const std::function<bool(const SlabPlan&)>& fits);

}  // namespace mixel::compute
