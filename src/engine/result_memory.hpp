#pragma once

#include <array>
#include <cstdint>
#include <future>
#include <vector>

#include "compute/queue.hpp"
#include "model/packed.hpp"

namespace mixel::engine {

/// The host's memory for a result. Its page faults take half as long as a whole analysis on a GPU, so beside
/// a GPU another thread takes them while the kernels run.
class ResultMemory {
 public:
  /// Readies the first so many of three maps of bytes on that grid: the labels, the structures and the
  /// lesions.
  ResultMemory(Queue& queue, const Grid& grid, std::size_t maps);

  /// Readies so many bytes for download().
  void expect_downloads(std::size_t bytes);

  /// The map of that number, which is all zeros. Each is taken once, on any thread.
  std::vector<std::uint8_t> take_map(std::size_t number);

  template <class T>
  model::Packed<T> download(const DeviceImage& packed) {
    model::Packed<T> copy(packed.planes(), int(packed.grid.size[1]), take_bytes(packed.bytes()));
    queue_.download(packed, copy.data(), {0, packed.planes()});
    return copy;
  }

 private:
  bool has_time_to_spare() const;
  void fill_map(std::size_t number);
  std::shared_ptr<void> take_bytes(std::size_t bytes);

  Queue& queue_;
  std::size_t voxels_;
  std::array<std::vector<std::uint8_t>, 3> maps_;
  std::shared_ptr<void> block_;
  std::span<std::byte> untaken_;
  /// These come last, because their destructors wait for the threads that fill the members above.
  std::shared_future<void> maps_ready_;
  std::future<void> block_ready_;
};

}  // namespace mixel::engine
