#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "mixel/cancel.hpp"

namespace mixel::io {

using Bytes = std::span<const std::byte>;

/// What a file holds: a head, then a body that is fetched in parts, from several threads at once.
struct Content {
  std::string_view head;
  std::uint64_t body_bytes = 0;
  /// Returns the body's scratch.size() bytes from `offset` on, either in `scratch` or where they already lie.
  /// Offsets, sizes and `scratch` are aligned for any voxel type.
  std::function<Bytes(std::uint64_t offset, std::span<std::byte> scratch)> fetch;
};

/// Hands the content to `sink` in order, as it is or as one gzip member whose blocks are deflated in
/// parallel.
void stream_content(const Content& content, bool gzip, unsigned threads, const CancelToken& cancel,
                    const std::function<void(Bytes)>& sink);

}  // namespace mixel::io
