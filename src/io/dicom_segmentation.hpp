#pragma once

#include <string>

#include "mixel/cancel.hpp"
#include "mixel/io/geometry.hpp"
#include "mixel/result.hpp"

namespace mixel::io {

/// The bytes of a DICOM Segmentation of the series that `geometry` was read from: the result's tissues,
/// structures and lesions. Throws InputError with the cause, or Cancelled.
std::string dicom_segmentation(const Result& result, const Geometry& geometry, const CancelToken& cancel);

}  // namespace mixel::io
