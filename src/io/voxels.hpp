#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "mixel/image.hpp"

namespace mixel::io {

using Size = std::array<std::size_t, 3>;

/// A whole head at 0.25 mm.
inline constexpr std::size_t max_voxels = std::size_t{1} << 30;
/// The most that NIfTI-1 can store.
inline constexpr std::int64_t max_side = 32767;

/// The size of an image of any number of dimensions. Throws InputError unless it is one volume within the
/// limits.
Size checked_size(std::span<const std::int64_t> dimensions);

std::size_t bytes_of(ScalarType type);

/// The memory is left untouched, so a header that lies costs only what its file really holds.
std::shared_ptr<std::byte[]> allocate_voxels(std::size_t count, ScalarType type);

}  // namespace mixel::io
