#pragma once

#include <cstdint>
#include <vector>

#include "io/itk_reader/segmentation_protocol.hpp"
#include "mixel/result.hpp"

namespace mixel::io {

/// A label image, and what DICOM calls each of its values.
struct SegmentLayer {
  const std::vector<std::uint8_t>* labels;
  std::vector<std::pair<std::uint8_t, protocol::Segment>> segments;
};

/// The tissues, then any structures, then any lesions.
std::vector<SegmentLayer> segment_layers(const Result& result);

}  // namespace mixel::io
