#include "compute/workspace.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "mixel/error.hpp"

namespace mixel::compute {
namespace {

std::size_t total_bytes(std::span<const std::size_t> bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), std::size_t{0});
}

std::string whole_mb(std::size_t bytes) { return std::to_string((bytes + (1 << 20) - 1) >> 20); }

}  // namespace

std::size_t Workspace::held_by_others() const {
  std::size_t held = session_.memory().current;
  for (const device::Buffer& buffer : buffers_) held -= buffer.bytes();
  return held;
}

bool Workspace::fits(std::span<const std::size_t> bytes) const {
  // Kernels index with 32 bits.
  constexpr std::size_t addressable = std::size_t{1} << 31;
  const device::MemoryUse memory = session_.memory();
  return total_bytes(bytes) + held_by_others() <= memory.limit &&
         std::ranges::max(bytes) <= std::min(memory.buffer_limit, addressable);
}

void Workspace::reserve(std::span<const std::size_t> bytes, const support::Workers& workers) {
  if (!fits(bytes)) {
    throw DeviceError("memory_cap", "this volume needs " + whole_mb(total_bytes(bytes) + held_by_others()) +
                                        " MB of device memory even in the thinnest slabs, but may use " +
                                        whole_mb(session_.memory().limit) + " MB");
  }
  buffers_.resize(bytes.size());
  std::vector<std::size_t> kept(bytes.size());
  for (std::size_t i = 0; i < kept.size(); ++i) kept.at(i) = std::max(bytes[i], buffers_.at(i).bytes());
  const bool worth_keeping = fits(kept) && total_bytes(kept) <= 2 * total_bytes(bytes);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (!worth_keeping || buffers_.at(i).bytes() < bytes[i]) buffers_.at(i) = {};
  }
  std::vector<std::span<std::byte>> host_pages;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (buffers_.at(i).bytes() >= bytes[i]) continue;
    buffers_.at(i) = session_.allocate(bytes[i]);
    host_pages.push_back(buffers_.at(i).host_pages());
  }
  // Page faults inside a kernel would overrun its time budget.
  workers.touch(host_pages);
}

}  // namespace mixel::compute
