#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>

#include "mixel/error.hpp"

namespace mixel::support {

/// Throws InputError with the code "bad_value", whose message goes on from an option's name: "takes a
/// number...".
template <class Number>
Number parse_number(std::string_view text) {
  Number number{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error == std::errc{} && end == last) return number;
  const std::string kind = std::is_floating_point_v<Number> ? "a number"
                           : std::is_signed_v<Number>       ? "a whole number"
                                                            : "a whole number of 0 or more";
  throw InputError("bad_value", "takes " + kind + ", not '" + std::string(text) + "'.");
}

}  // namespace mixel::support
