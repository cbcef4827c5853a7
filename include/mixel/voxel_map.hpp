#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace mixel {

/// One float a voxel of a grid. It stores the brain alone, and fills in the rest as it is read.
/// Copies share the storage, outlive the engine and the input, and may be read from several threads.
class VoxelMap {
 public:
  using Reader = std::function<void(std::size_t first, std::size_t count, float* out)>;

  VoxelMap() = default;
  VoxelMap(std::size_t voxels, Reader reader) : voxels_(voxels), reader_(std::move(reader)) {}

  std::size_t size() const { return voxels_; }

  /// Writes voxels [first, first + count), which must lie within size(), to `out`.
  void read(std::size_t first, std::size_t count, float* out) const { reader_(first, count, out); }

  std::vector<float> to_vector() const {
    std::vector<float> values(voxels_);
    if (voxels_ > 0) read(0, voxels_, values.data());
    return values;
  }

 private:
  std::size_t voxels_ = 0;
  Reader reader_;
};

}  // namespace mixel
