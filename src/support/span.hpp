#pragma once

#include <chrono>
#include <string>
#include <utility>

#include "mixel/profile.hpp"

namespace mixel::support {

/// A host stage that ends now.
inline Span span_since(std::chrono::steady_clock::time_point start, std::string name = "") {
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  return {.name = std::move(name), .start = start, .duration_ms = elapsed.count()};
}

}  // namespace mixel::support
