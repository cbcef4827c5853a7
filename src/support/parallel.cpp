#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "support/platform.hpp"

namespace mixel::support {

void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      throw;
    }
  };
  const std::size_t workers = std::min<std::size_t>(count, threads > 0 ? threads : usable_cores());
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < workers; ++i) helpers.push_back(std::async(std::launch::async, drain));
  drain();
  for (auto& helper : helpers) helper.get();
}

void parallel_ranges(std::size_t count, std::size_t length, unsigned threads,
                     const std::function<void(std::size_t first, std::size_t end)>& work) {
  parallel_for((count + length - 1) / length, threads,
               [&](std::size_t run) { work(run * length, std::min(count, (run + 1) * length)); });
}

}  // namespace mixel::support
