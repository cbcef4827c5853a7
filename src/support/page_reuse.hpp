#pragma once

#include <cstddef>

// Fresh memory costs a fault and a clearing for each page, and returning it interrupts every thread of the
// process. Work that needs the same large blocks again and again keeps them instead.
namespace mixel::support {

/// While it lives, up to that many more bytes of the blocks that are given back are kept for the next taker,
/// and 512 MiB in the whole process.
class PageReuse {
 public:
  explicit PageReuse(std::size_t bytes);
  PageReuse(const PageReuse&) = delete;
  PageReuse& operator=(const PageReuse&) = delete;
  ~PageReuse();

 private:
  std::size_t bytes_;
};

/// Uninitialised memory on large pages.
void* take_pages(std::size_t bytes);
void give_back_pages(void* memory) noexcept;

}  // namespace mixel::support
