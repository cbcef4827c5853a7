#include "support/workers.hpp"

#include <algorithm>

#include "support/platform.hpp"
#include "support/thread_pool.hpp"

namespace mixel::support {

std::size_t Workers::threads() const { return pool.size(); }

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& work) const {
  pool.for_each(count, [&](std::size_t i) {
    cancel.throw_if_cancelled();
    work(i);
  });
}

void Workers::for_ranges(std::size_t count, std::size_t length,
                         const std::function<void(std::size_t first, std::size_t end)>& work) const {
  for_each((count + length - 1) / length,
           [&](std::size_t run) { work(run * length, std::min(count, (run + 1) * length)); });
}

std::function<void()> Workers::offer(std::function<void()> work) const { return pool.offer(std::move(work)); }

void Workers::touch(const std::vector<std::span<std::byte>>& regions) const {
  std::vector<std::span<std::byte>> pieces;
  for (const auto region : regions) {
    for (std::size_t first = 0; first < region.size(); first += large_page_bytes) {
      pieces.push_back(region.subspan(first, std::min(large_page_bytes, region.size() - first)));
    }
  }
  for_each(pieces.size(), [&](std::size_t i) { support::touch(pieces[i]); });
}

void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work) {
  ThreadPool pool(std::min<std::size_t>(count, threads > 0 ? threads : usable_cores()));
  std::atomic<std::size_t> next = 0;
  pool.for_each(count, [&](std::size_t /*turn*/) { work(next++); });
}

void touch(std::span<std::byte> region) {
  for (std::size_t at = 0; at < region.size(); at += page_bytes) region[at] = {};
}

}  // namespace mixel::support
