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

void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work) {
  ThreadPool(std::min<std::size_t>(count, threads > 0 ? threads : usable_cores())).for_each(count, work);
}

}  // namespace mixel::support
