#pragma once

#include <cstddef>

#include "io/itk_reader/protocol.hpp"
#include "mixel/io/series.hpp"

// What a stack's tags say that it is.
namespace mixel::io {

struct StackShape {
  std::size_t places = 0;
  /// Slices that are no copies of each other.
  std::size_t pictures = 0;
  /// The orientations in its series.
  std::size_t planes = 0;
  double spacing_mm = 0;
};

/// Fills in its acquisition, and all that the choice among series goes by.
void describe_kind(Series& series, const protocol::Frame& frame, const StackShape& shape);

/// "magnitude", "phase", "real" or "imaginary".
const char* component_name(protocol::Component component);

}  // namespace mixel::io
