#include "support/page_stock.hpp"

#include <mutex>
#include <span>
#include <utility>

#include "support/platform.hpp"
#include "support/workers.hpp"

namespace mixel::support {
namespace {

struct Stock {
  std::mutex mutex;
  std::shared_ptr<void> memory;
  std::span<std::byte> left;
};

Stock& stock() {
  static Stock only;
  return only;
}

}  // namespace

void stock_pages(std::size_t bytes) {
  const std::shared_ptr<void> memory = allocate_pages(bytes);
  const std::span whole(static_cast<std::byte*>(memory.get()), bytes);
  touch(whole);
  const std::scoped_lock lock(stock().mutex);
  stock().memory = memory;
  stock().left = whole;
}

std::shared_ptr<void> take_from_stock(std::size_t bytes) {
  bytes = (bytes + page_bytes - 1) / page_bytes * page_bytes;
  const std::scoped_lock lock(stock().mutex);
  std::span<std::byte>& left = stock().left;
  if (left.size() < bytes) return nullptr;
  return {stock().memory, std::exchange(left, left.subspan(bytes)).data()};
}

}  // namespace mixel::support
