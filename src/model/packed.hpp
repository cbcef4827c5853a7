#pragma once

#include <memory>
#include <span>

#include "model/layout.hpp"
#include "support/pages.hpp"

namespace mixel::model {

/// Maps on the host over a Layout's strips, stored as [strip][map][voxel of the strip]. Copies share the
/// values.
template <class T>
class Packed {
 public:
  Packed() = default;
  /// With undefined content.
  Packed(std::size_t strips, int maps)
      : strips_(strips), maps_(maps), values_(support::allocate_pages(size() * sizeof(T))) {}
  /// In memory that is large enough.
  Packed(std::size_t strips, int maps, std::shared_ptr<void> memory)
      : strips_(strips), maps_(maps), values_(std::move(memory)) {}

  int maps() const { return maps_; }
  std::size_t strips() const { return strips_; }
  std::size_t size() const { return strips_ * maps_ * strip_voxels; }
  T* data() const { return static_cast<T*>(values_.get()); }
  std::span<std::byte> bytes() const { return std::as_writable_bytes(std::span(data(), size())); }
  T* strip(std::size_t index, int map = 0) const { return data() + (index * maps_ + map) * strip_voxels; }

 private:
  std::size_t strips_ = 0;
  int maps_ = 0;
  std::shared_ptr<void> values_;
};

}  // namespace mixel::model
