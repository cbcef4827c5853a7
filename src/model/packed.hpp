#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "mixel/image.hpp"
#include "model/layout.hpp"
#include "support/platform.hpp"
#include "support/prefetch.hpp"
#include "support/workers.hpp"

namespace mixel::model {

/// Maps over a Layout's strips, stored as [strip][map][voxel of the strip]. Copies share the values.
template <class T>
class Packed {
 public:
  Packed() = default;
  /// Uninitialised, so that the threads that fill it also take its page faults.
  Packed(std::size_t strips, int maps)
      : strips_(strips), maps_(maps), values_(support::allocate_pages(size() * sizeof(T))) {}

  /// In memory that is large enough.
  Packed(std::size_t strips, int maps, std::shared_ptr<void> memory)
      : strips_(strips), maps_(maps), values_(std::move(memory)) {}

  const std::shared_ptr<void>& memory() const { return values_; }
  int maps() const { return maps_; }
  std::size_t strips() const { return strips_; }
  std::size_t size() const { return strips_ * maps_ * strip_voxels; }
  T* data() const { return static_cast<T*>(values_.get()); }
  std::span<std::byte> bytes() const { return std::as_writable_bytes(std::span(data(), size())); }
  T* strip(std::size_t index, int map = 0) const { return data() + (index * maps_ + map) * strip_voxels; }

  /// For a walk along the rows of a plane, which takes a few strips from each block and then jumps.
  void prefetch(std::int32_t index, int map) const {
    if (index != Layout::no_strip) support::prefetch(strip(index, map));
  }

 private:
  std::size_t strips_ = 0;
  int maps_ = 0;
  std::shared_ptr<void> values_;
};

/// The images' voxels as floats, with NaN outside the mask.
Packed<float> pack(const std::vector<ImageView>& images, const Layout& layout,
                   const support::Workers& workers);

}  // namespace mixel::model
