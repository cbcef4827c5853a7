#pragma once

#include <cstddef>
#include <functional>

namespace mixel::support {

/// Calls `work(i)` for each i below `count`, on at most `threads` threads (0: one a core), the caller's
/// among them. An exception stops the items not yet begun and is rethrown here.
void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

}  // namespace mixel::support
