#include "compute/workspace.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "mixel/error.hpp"
#include "support/platform.hpp"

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

void Workspace::reserve(std::span<const std::size_t> bytes, const support::Workers& workers,
                        std::span<const std::shared_ptr<void>> host_pages) {
  if (!fits(bytes)) {
    throw DeviceError("memory_cap", "this volume needs " + whole_mb(total_bytes(bytes) + held_by_others()) +
                                        " MB of device memory even in the thinnest slabs, but may use " +
                                        whole_mb(session_.memory().limit) + " MB");
  }
  buffers_.resize(bytes.size());
  for (const std::size_t i : std::exchange(borrowing_, {})) buffers_.at(i) = {};
  for (std::size_t i = 0; i < host_pages.size() && session_.info().type == DeviceInfo::Type::cpu; ++i) {
    if (!host_pages[i]) continue;
    borrowing_.push_back(i);
    buffers_.at(i) = {};
  }
  std::vector<std::size_t> kept(bytes.size());
  for (std::size_t i = 0; i < kept.size(); ++i) kept.at(i) = std::max(bytes[i], buffers_.at(i).bytes());
  const bool worth_keeping = fits(kept) && total_bytes(kept) <= 2 * total_bytes(bytes);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (!worth_keeping || buffers_.at(i).bytes() < bytes[i]) buffers_.at(i) = {};
  }
  for (const std::size_t i : borrowing_) buffers_.at(i) = session_.allocate(bytes[i], host_pages[i]);
  std::vector<std::span<std::byte>> untouched;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (buffers_.at(i).bytes() >= bytes[i]) continue;
    buffers_.at(i) = session_.allocate(bytes[i]);
    untouched.push_back(buffers_.at(i).host_pages());
  }
  // Page faults inside a kernel would overrun its time budget.
  workers.touch(untouched);
}

void Workspace::release() {
  buffers_.clear();
  borrowing_.clear();
}

std::shared_ptr<void> Workspace::staging(std::size_t use, std::size_t bytes) {
  // Pinned memory cannot be swapped out, and a driver grants no more of it than of a buffer.
  const std::size_t most_pinned = std::min(std::size_t{64} << 20, session_.memory().buffer_limit);
  // The next brain may be a little larger.
  const std::size_t ample = bytes + bytes / 4;
  if (session_.info().type == DeviceInfo::Type::cpu || ample > most_pinned)
    return support::allocate_pages(bytes);
  // Pinning takes longer than it saves in one run.
  if (pinned_.try_emplace(use).second) return support::allocate_pages(bytes);
  auto& kept = pinned_[use];
  if (kept.second < bytes) kept = {session_.try_allocate_pinned(ample), ample};
  return kept.first ? kept.first : support::allocate_pages(bytes);
}

}  // namespace mixel::compute
