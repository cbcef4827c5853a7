#pragma once

namespace mixel::support {

/// Begins to fetch the cache line, for reads in an order that the processor cannot foresee.
inline void prefetch([[maybe_unused]] const void* memory) {
#ifdef __GNUC__
  __builtin_prefetch(memory);
#endif
}

}  // namespace mixel::support
