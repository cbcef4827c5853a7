#include "compute/arena.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "support/pages.hpp"

namespace mixel::compute {
namespace {

/// Below this, a buffer's pages and its copying cost nothing that matters.
constexpr std::size_t large_bytes = 1 << 20;

/// The bytes that are not allocated, less a few that building a program needs.
std::size_t room_in(const device::Session& session) {
  constexpr std::size_t kept_back = 256;
  const device::MemoryUse use = session.memory();
  return use.limit - std::min(use.current + kept_back, use.limit);
}

std::size_t occupied_bytes(const Storage& storage) {
  return storage.buffer ? storage.buffer->bytes() : storage.bytes;
}

std::size_t occupied_bytes(Arena::Storages storages) {
  std::size_t total = 0;
  for (const auto& storage : storages) total += occupied_bytes(*storage);
  return total;
}

}  // namespace

std::size_t Arena::capacity() const {
  std::size_t bytes = room_in(session_);
  for (const Pooled& pooled : pool_) bytes += pooled.is_free() ? pooled.buffer->bytes() : 0;
  for (const auto& resident : residents_) {
    if (const auto storage = resident.lock(); storage && storage->buffer) bytes += storage->buffer->bytes();
  }
  return bytes;
}

std::size_t Arena::largest_buffer() const {
  // Kernels index with 32 bits.
  return std::min(session_.memory().buffer_limit, (std::size_t{1} << 31) - 1);
}

std::ptrdiff_t Arena::slack(Storages storages) const {
  const std::size_t needed = occupied_bytes(storages);
  // Mostly there is so much room that what could be freed need not be counted.
  const std::size_t room = room_in(session_);
  return static_cast<std::ptrdiff_t>((room > 3 * needed + large_bytes ? room : capacity()) - needed);
}

bool Arena::fits(Storages storages) const {
  const auto is_too_large = [most = largest_buffer()](const auto& storage) { return storage->bytes > most; };
  return slack(storages) >= 0 && std::ranges::none_of(storages, is_too_large);
}

void Arena::place(Storages storages, const Client& client) {
  ++launches_;
  for (const auto& storage : storages) {
    if (std::exchange(storage->last_use, launches_) != 0) continue;
    std::erase_if(residents_, std::mem_fn(&std::weak_ptr<Storage>::expired));
    residents_.push_back(storage);
  }
  for (const auto& storage : storages) {
    if (storage->buffer) continue;
    // A much larger buffer is left for the next large image. A new large one is costly, so it may waste more.
    const auto most_excess = static_cast<std::ptrdiff_t>(
        storage->bytes >= large_bytes ? 4 * storage->bytes : std::max(storage->bytes, support::page_bytes));
    bring_in(*storage, std::clamp<std::ptrdiff_t>(slack(storages), 0, most_excess), client);
  }
}

void Arena::bring_in(Storage& storage, std::size_t most_excess, const Client& client) {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(storage.host.get()) % support::page_bytes == 0;
  std::shared_ptr<const device::Buffer> buffer;
  if (session_.info().type == DeviceInfo::Type::cpu && storage.host && is_aligned &&
      storage.bytes >= large_bytes) {
    make_room(storage.bytes, client.scheduler);
    buffer = std::make_shared<const device::Buffer>(session_.allocate(storage.bytes, storage.host));
  } else {
    buffer = take(storage.bytes, most_excess, client);
  }
  if (storage.host && buffer->host_pages().data() != storage.host.get()) upload(*buffer, storage, client);
  // This comes last, so that a cancelled upload leaves the image on the host.
  storage.buffer = std::move(buffer);
}

/// A GPU's driver would also copy a scan through pinned memory, but on one thread.
void Arena::upload(const device::Buffer& to, const Storage& from, const Client& client) {
  constexpr std::size_t piece_bytes = 8 << 20;
  const bool is_large = from.bytes > piece_bytes && session_.info().type == DeviceInfo::Type::gpu;
  if (is_large && !staging_) staging_ = session_.try_allocate_pinned(2 * piece_bytes);
  if (!is_large || !*staging_) {
    client.in_transit.push_back(from.host);
    return client.scheduler.write(to, 0, from.host.get(), from.bytes);
  }
  // One half of the pinned memory is filled while the end of the other is sent.
  for (std::size_t first = 0; first < from.bytes; first += piece_bytes) {
    const std::size_t count = std::min(piece_bytes, from.bytes - first);
    std::byte* const half = static_cast<std::byte*>(staging_->get()) + first % (2 * piece_bytes);
    client.workers.for_ranges(count, piece_bytes / 16, [&](std::size_t begin, std::size_t end) {
      std::memcpy(half + begin, static_cast<const std::byte*>(from.host.get()) + first + begin, end - begin);
    });
    client.scheduler.finish();
    client.scheduler.write(to, first, half, count);
  }
  client.scheduler.finish();
}

std::shared_ptr<const device::Buffer> Arena::take(std::size_t bytes, std::size_t most_excess,
                                                  const Client& client) {
  Pooled* best = nullptr;
  for (Pooled& pooled : pool_) {
    const std::size_t size = pooled.buffer->bytes();
    const bool suits = pooled.is_free() && size >= bytes && size - bytes <= most_excess;
    if (suits && (best == nullptr || size < best->buffer->bytes())) best = &pooled;
  }
  if (best != nullptr) {
    best->stale = false;
    return best->buffer;
  }

  if (session_.info().type == DeviceInfo::Type::cpu && bytes >= large_bytes) {
    // A CPU's buffers are the host's memory, in which pages that were just freed are the cheapest to touch.
    client.scheduler.finish();
    for (std::size_t freed = 0, last = 1; freed < bytes && last > 0; freed += last) last = free_largest();
  }
  make_room(bytes, client.scheduler);
  auto buffer = std::make_shared<const device::Buffer>(session_.allocate(bytes));
  pool_.push_back({buffer});
  // Page faults inside a kernel would overrun its time budget.
  support::touch(buffer->host_pages(), client.workers);
  return buffer;
}

void Arena::make_room(std::size_t bytes, device::Scheduler& scheduler) {
  while (bytes > room_in(session_)) {
    // The driver frees a buffer only when the operations on it have ended.
    scheduler.finish();
    if (free_largest() > 0) continue;
    std::shared_ptr<Storage> oldest;
    for (const auto& resident : residents_) {
      const auto storage = resident.lock();
      if (storage && storage->buffer && storage->last_use < (oldest ? oldest->last_use : launches_))
        oldest = storage;
    }
    // The allocation that follows then gives the error.
    if (!oldest) return;
    evict(*oldest, scheduler);
  }
}

void Arena::evict(Storage& storage, device::Scheduler& scheduler) {
  if (!storage.buffer) return;
  std::shared_ptr<void> host = storage.host;
  if (!host) {
    host = support::allocate_pages(storage.bytes);
    scheduler.read(*storage.buffer, 0, host.get(), storage.bytes);
  }
  scheduler.finish();
  storage.host = std::move(host);
  storage.buffer.reset();
}

/// Returns the bytes of the largest buffer that no image holds, or 0 if there is none.
std::size_t Arena::free_largest() {
  const auto free_bytes = [](const Pooled& pooled) { return pooled.is_free() ? pooled.buffer->bytes() : 0; };
  const auto largest = std::ranges::max_element(pool_, {}, free_bytes);
  const std::size_t bytes = largest == pool_.end() ? 0 : free_bytes(*largest);
  if (bytes > 0) pool_.erase(largest);
  return bytes;
}

void Arena::trim(bool only_stale) {
  std::erase_if(pool_,
                [=](const Pooled& pooled) { return pooled.is_free() && (pooled.stale || !only_stale); });
  for (Pooled& pooled : pool_) pooled.stale = pooled.stale || only_stale;
}

}  // namespace mixel::compute
