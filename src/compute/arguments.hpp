#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "compute/device_image.hpp"

// What a launch passes to a kernel, after the range of its blocks.
namespace mixel::compute {

using Int4 = std::array<std::int32_t, 4>;
using Float4 = std::array<float, 4>;
using Float8 = std::array<float, 8>;
using Float16 = std::array<float, 16>;

inline Int4 size_of(const Grid& grid, std::size_t last = 0) {
  return {int(grid.size[0]), int(grid.size[1]), int(grid.size[2]), int(last)};
}

/// The three rows of an affine, and a fourth that is the caller's.
template <class Affine>
Float16 rows_of(const Affine& affine, const Float4& last = {}) {
  Float16 rows{};
  for (int k = 0; k < 16; ++k) rows[k] = k < 12 ? static_cast<float>(affine(k / 4, k % 4)) : last[k - 12];
  return rows;
}

inline std::size_t divided_up(std::size_t count, std::size_t unit) { return (count + unit - 1) / unit; }

struct Range {
  std::size_t first = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - first; }
};

/// The planes of an image that a range of blocks touches. It may name planes beyond the image's last.
///
/// An image that is passed with its reach can stream. The kernel then sees only a slab of it, so the reach is
/// an argument too: it gives the kernel an `int`, the first plane of the slab.
using Reach = std::function<Range(Range blocks)>;

/// For blocks that each take so many items, of an image with so many items in a plane.
inline Reach reach_of_items(std::size_t per_block, std::size_t per_plane = 1) {
  return [=](Range blocks) {
    return Range{blocks.first * per_block / per_plane, divided_up(blocks.end * per_block, per_plane)};
  };
}

/// An image with its use. One that is passed by itself is read, and must be on the device whole.
struct Operand {
  const DeviceImage* image = nullptr;
  const Reach* reach = nullptr;
  bool is_written = false;
};

inline Operand reads(const DeviceImage& image, const Reach& reach) { return {&image, &reach}; }
/// The kernel may read these too, and need not write all of them.
inline Operand writes(const DeviceImage& image) { return {&image, nullptr, true}; }
inline Operand writes(const DeviceImage& image, const Reach& reach) { return {&image, &reach, true}; }

/// Any one argument. It refers to what it was made from.
struct Argument {
  Argument(const Operand& used) : operand(used) {}
  Argument(const DeviceImage& image) : operand{&image} {}
  Argument(const Reach& reach) : operand{nullptr, &reach} {}
  Argument(const device::Buffer& texture) : buffer(&texture) {}
  template <class Value>
  requires std::is_trivially_copyable_v<Value> Argument(const Value& given)
      : value(&given), bytes(sizeof given) {}

  Operand operand;
  const device::Buffer* buffer = nullptr;
  const void* value = nullptr;
  std::size_t bytes = 0;
};

}  // namespace mixel::compute
