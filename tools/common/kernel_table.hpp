#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mixel/profile.hpp"

namespace mixel::cli {

/// The spans of one name and kind, added up.
struct SpanTotal {
  std::string name;
  Span::Kind kind = Span::Kind::host;
  std::size_t count = 0;
  double duration_ms = 0;
  double bytes = 0;
  double flops = 0;
};

/// The longest first.
std::vector<SpanTotal> span_totals(const std::vector<Span>& spans);

/// A row for each kernel and kind of transfer, and a line on the chunks. Empty for the reference.
std::string kernel_table(const Profile& profile);

}  // namespace mixel::cli
