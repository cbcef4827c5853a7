#include "engine/result_memory.hpp"

#include "support/pages.hpp"
#include "support/thread_pool.hpp"

namespace mixel::engine {

ResultMemory::ResultMemory(Queue& queue, const Grid& grid, std::size_t maps)
    : queue_(queue), voxels_(grid.voxels()) {
  if (!has_time_to_spare()) return;
  // They come from that thread's heap. In this one's they would make it shrink after each run, and its
  // smaller blocks fault again.
  maps_ready_ = queue.workers().start([this, maps] {
    for (std::size_t number = 0; number < maps; ++number) fill_map(number);
  });
}

bool ResultMemory::has_time_to_spare() const {
  return queue_.leaves_host_idle() && queue_.workers().threads() > 1;
}

void ResultMemory::fill_map(std::size_t number) {
  std::vector<std::uint8_t>& map = maps_.at(number);
  map.reserve(voxels_);
  support::prefer_large_pages(map.data(), voxels_);
  map.resize(voxels_);
}

void ResultMemory::expect_downloads(std::size_t bytes) {
  if (!has_time_to_spare() || block_) return;
  block_ = support::allocate_pages(bytes);
  untaken_ = {static_cast<std::byte*>(block_.get()), bytes};
  block_ready_ = queue_.workers().start([memory = untaken_] {
    support::ThreadPool alone(1);
    support::touch(memory, {alone});
  });
}

std::vector<std::uint8_t> ResultMemory::take_map(std::size_t number) {
  if (const std::shared_future<void> ready = maps_ready_; ready.valid()) ready.wait();
  fill_map(number);
  return std::move(maps_[number]);
}

std::shared_ptr<void> ResultMemory::take_bytes(std::size_t bytes) {
  if (block_ready_.valid()) block_ready_.get();
  if (bytes <= untaken_.size()) return {block_, std::exchange(untaken_, untaken_.subspan(bytes)).data()};
  std::shared_ptr<void> fresh = support::allocate_pages(bytes);
  // Page faults inside a download would overrun its time budget.
  support::touch({static_cast<std::byte*>(fresh.get()), bytes}, queue_.workers());
  return fresh;
}

}  // namespace mixel::engine
