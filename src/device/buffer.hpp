#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "device/handles.hpp"

namespace mixel::device {

/// A session's account of device memory, in bytes.
struct MemoryUse {
  /// The most that all buffers together may take: the user's cap, or what the device can spare.
  std::size_t limit = 0;
  /// The most that one buffer may take.
  std::size_t buffer_limit = 0;
  std::size_t current = 0;
  std::size_t peak = 0;
};

/// Of a three-dimensional image with one float a texel.
struct ImageSize {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t depth = 0;

  std::size_t plane_bytes() const { return width * height * sizeof(float); }
};

class MemoryAccount;

/// Uninitialised device memory from Session::allocate. An empty one is a null pointer to a kernel.
class Buffer {
 public:
  Buffer() = default;
  /// `host_pages`, unless null, are host memory that a CPU device works in. Its own allocations come in small
  /// pages that are slow to touch.
  Buffer(std::shared_ptr<MemoryAccount> account, _cl_context* context, std::size_t bytes,
         std::shared_ptr<void> host_pages = {});
  /// An image for kernels to read; empty if the driver refuses it.
  Buffer(std::shared_ptr<MemoryAccount> account, _cl_context* context, const ImageSize& size);
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer();

  std::size_t bytes() const { return bytes_; }
  /// The host memory behind it, if it was made in host pages.
  std::span<std::byte> host_pages() const { return host_pages_; }
  _cl_mem* handle() const { return handle_; }

 private:
  std::shared_ptr<MemoryAccount> account_;
  _cl_mem* handle_ = nullptr;
  std::size_t bytes_ = 0;
  std::span<std::byte> host_pages_;
};

}  // namespace mixel::device
