#pragma once

#include <cstddef>
#include <memory>

// The first touch of memory can cost as much as several passes over it. A process that has time to spare, as
// while its device opens, can get that done early.
namespace mixel::support {

/// Touches that much memory, from which allocate_pages() then serves large requests. It is given back when
/// all that was served has been, and the stock has been replaced.
void stock_pages(std::size_t bytes);

/// Null if the stock is too small.
std::shared_ptr<void> take_from_stock(std::size_t bytes);

}  // namespace mixel::support
