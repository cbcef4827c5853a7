#include "compute/arena.hpp"

#include <algorithm>

namespace mixel::compute {
namespace {

bool is_unused(const std::shared_ptr<const device::Buffer>& buffer) { return buffer.use_count() == 1; }

}  // namespace

std::shared_ptr<const device::Buffer> Arena::take(std::size_t bytes, const support::Workers& workers) {
  // A much larger buffer is left for the next large image, which would otherwise need a new one.
  constexpr std::size_t most_excess = 3;
  std::shared_ptr<const device::Buffer> best;
  for (const auto& buffer : buffers_) {
    const bool suits =
        is_unused(buffer) && buffer->bytes() >= bytes && buffer->bytes() <= most_excess * bytes;
    if (suits && (!best || buffer->bytes() < best->bytes())) best = buffer;
  }
  if (best) return best;
  if (const device::MemoryUse use = session_.memory(); use.current + bytes > use.limit) trim();
  best = buffers_.emplace_back(std::make_shared<const device::Buffer>(session_.allocate(bytes)));
  // Page faults inside a kernel would overrun its time budget.
  workers.touch({best->host_pages()});
  return best;
}

std::size_t Arena::room() const {
  const device::MemoryUse use = session_.memory();
  std::size_t free = use.limit - use.current;
  for (const auto& buffer : buffers_) free += is_unused(buffer) ? buffer->bytes() : 0;
  return free;
}

std::size_t Arena::largest_buffer() const {
  // Kernels index with 32 bits.
  constexpr std::size_t addressable = (std::size_t{1} << 31) - 1;
  return std::min({room(), session_.memory().buffer_limit, addressable});
}

void Arena::trim() { std::erase_if(buffers_, is_unused); }

}  // namespace mixel::compute
