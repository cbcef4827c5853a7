#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "mixel/voxel_map.hpp"

namespace mixel::stages {

/// A map whose every voxel is stored.
inline VoxelMap stored_map(const std::shared_ptr<const std::vector<float>>& values) {
  return {values->size(), [values](std::size_t first, std::size_t count, float* out) {
            std::copy_n(values->data() + first, count, out);
          }};
}

}  // namespace mixel::stages
