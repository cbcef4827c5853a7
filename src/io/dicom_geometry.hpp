#pragma once

#include "io/dicom_scan.hpp"
#include "mixel/io/geometry.hpp"

namespace mixel::io {

/// Throws InputError, naming the gap, unless the slices are evenly spaced along a line.
Geometry stack_geometry(const Stack& stack);

}  // namespace mixel::io
