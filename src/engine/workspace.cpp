#include "engine/workspace.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "mixel/error.hpp"

namespace mixel::engine {
namespace {

std::size_t total_bytes(const PerSlot<std::size_t>& bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), std::size_t{0});
}

std::string whole_mb(std::size_t bytes) { return std::to_string((bytes + (1 << 20) - 1) >> 20); }

}  // namespace

bool Workspace::fits(const PerSlot<std::size_t>& bytes) const {
  // Kernels index with 32 bits.
  constexpr std::size_t addressable = std::size_t{1} << 31;
  const device::MemoryUse memory = session_.memory();
  return total_bytes(bytes) <= memory.limit &&
         std::ranges::max(bytes) <= std::min(memory.buffer_limit, addressable);
}

void Workspace::reserve(const PerSlot<std::size_t>& bytes, const support::Workers& workers) {
  if (!fits(bytes)) {
    throw DeviceError("this volume needs " + whole_mb(total_bytes(bytes)) +
                      " MB of device memory even in the thinnest slabs, but may use " +
                      whole_mb(session_.memory().limit) +
                      " MB; raise the memory cap or choose another device");
  }
  PerSlot<std::size_t> kept{};
  for (std::size_t i = 0; i < kept.size(); ++i) kept.at(i) = std::max(bytes.at(i), buffers_.at(i).bytes());
  const bool worth_keeping = fits(kept) && total_bytes(kept) <= 2 * total_bytes(bytes);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (!worth_keeping || buffers_.at(i).bytes() < bytes.at(i)) buffers_.at(i) = {};
  }
  std::vector<std::span<std::byte>> host_pages;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (buffers_.at(i).bytes() >= bytes.at(i)) continue;
    buffers_.at(i) = session_.allocate(bytes.at(i));
    host_pages.push_back(buffers_.at(i).host_pages());
  }
  // Page faults inside a kernel would overrun its time budget.
  workers.touch(host_pages);
}

}  // namespace mixel::engine
