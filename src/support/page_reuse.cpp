#include "support/page_reuse.hpp"

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

#include "support/platform.hpp"

namespace mixel::support {
namespace {

struct Block {
  std::shared_ptr<void> memory;
  std::size_t bytes;
};

struct Blocks {
  std::mutex mutex;
  std::list<Block> taken;
  /// The latest first.
  std::list<Block> kept;
  std::size_t kept_bytes = 0;
  std::size_t wanted_bytes = 0;

  std::size_t most_bytes() const { return std::min(wanted_bytes, std::size_t{512} << 20); }

  /// To be freed once the lock is released.
  std::list<Block> surplus() {
    std::list<Block> oldest;
    for (; kept_bytes > most_bytes(); kept_bytes -= oldest.front().bytes)
      oldest.splice(oldest.begin(), kept, std::prev(kept.end()));
    return oldest;
  }
};

/// Never destroyed, since a static Result may hold some.
Blocks& blocks() {
  static auto* const only = new Blocks;
  return *only;
}

}  // namespace

PageReuse::PageReuse(std::size_t bytes) : bytes_(bytes) {
  const std::scoped_lock lock(blocks().mutex);
  blocks().wanted_bytes += bytes;
}

PageReuse::~PageReuse() {
  std::list<Block> surplus;
  const std::scoped_lock lock(blocks().mutex);
  blocks().wanted_bytes -= bytes_;
  surplus = blocks().surplus();
}

void* take_pages(std::size_t bytes) {
  bytes = (bytes + large_page_bytes - 1) / large_page_bytes * large_page_bytes;
  Blocks& all = blocks();
  std::unique_lock lock(all.mutex);
  // One that is too small wraps around.
  const auto spare = [bytes](const Block& block) { return block.bytes - bytes; };
  if (const auto best = std::ranges::min_element(all.kept, {}, spare);
      best != all.kept.end() && spare(*best) <= bytes / 2) {
    all.kept_bytes -= best->bytes;
    all.taken.splice(all.taken.begin(), all.kept, best);
  } else {
    lock.unlock();
    Block fresh{map_large_pages(bytes), bytes};
    lock.lock();
    all.taken.push_front(std::move(fresh));
  }
  return all.taken.front().memory.get();
}

void give_back_pages(void* memory) noexcept {
  Blocks& all = blocks();
  std::list<Block> surplus;
  const std::scoped_lock lock(all.mutex);
  const auto block = std::ranges::find(all.taken, memory, [](const Block& one) { return one.memory.get(); });
  all.kept_bytes += block->bytes;
  // One that cannot stay must not push the others out first.
  all.kept.splice(block->bytes > all.most_bytes() ? all.kept.end() : all.kept.begin(), all.taken, block);
  surplus = all.surplus();
}

}  // namespace mixel::support
