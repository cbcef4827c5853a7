#pragma once

#include <array>
#include <sstream>
#include <string>

#include "support/text.hpp"

namespace mixel::io {

/// The parts one after another, as a stream prints them.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

/// "181x217x181".
template <class T>
std::string by(const std::array<T, 3>& values) {
  return text(values[0], 'x', values[1], 'x', values[2]);
}

using support::in_quotes;

}  // namespace mixel::io
