#include "support/parallel.hpp"

#include <algorithm>

#include "support/platform.hpp"
#include "support/thread_pool.hpp"

namespace mixel::support {

void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work) {
  ThreadPool(std::min<std::size_t>(count, threads > 0 ? threads : usable_cores())).for_each(count, work);
}

}  // namespace mixel::support
