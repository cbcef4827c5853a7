#pragma once

#include <string>
#include <vector>

#include "common/arguments.hpp"

namespace mixel::fast {

cli::Usage usage();

/// Throws UsageError.
cli::Arguments parse(const std::vector<std::string>& words);

/// Scripts append their user's options to their own, so the last of several values counts.
std::string last_text(const cli::Arguments& arguments, const std::string& option);

template <class Number>
Number last_number(const cli::Arguments& arguments, const std::string& option, Number fallback) {
  return arguments.has(option) ? cli::parse_number<Number>(last_text(arguments, option), option) : fallback;
}

}  // namespace mixel::fast
