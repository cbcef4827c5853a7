#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "mixel/voxel_map.hpp"

namespace mixel::stages {

/// A map whose every voxel is stored.
inline VoxelMap stored_map(const std::shared_ptr<const std::vector<float>>& values) {
  return {values->size(), [values](std::size_t first, std::size_t count, float* out) {
            std::copy_n(values->data() + first, count, out);
          }};
}

/// Some voxels' indices, in rising order, each with a value.
using Patch = std::vector<std::pair<std::size_t, float>>;

/// The map, but with the patch's values at its voxels.
inline VoxelMap patched(const VoxelMap& map, Patch patch) {
  return {map.size(), [map, kept = std::make_shared<const Patch>(std::move(patch))](
                          std::size_t first, std::size_t count, float* out) {
            map.read(first, count, out);
            auto entry = std::ranges::lower_bound(*kept, first, {}, &Patch::value_type::first);
            for (; entry != kept->end() && entry->first < first + count; ++entry)
              out[entry->first - first] = entry->second;
          }};
}

}  // namespace mixel::stages
