#pragma once

#include <cstddef>
#include <optional>
#include <string>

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
};

/// See Series::objection.
std::string objection_to(const protocol::Frame& frame, const StackShape& shape);

std::optional<Contrast> likely_contrast(const protocol::Frame& frame);
Acquisition acquisition_of(const protocol::Frame& frame);

/// "magnitude", "phase", "real" or "imaginary".
const char* component_name(protocol::Component component);

}  // namespace mixel::io
