#pragma once

#include <array>
#include <cstdint>

#include "io/itk_reader/protocol.hpp"

// The attachment of Task::write_segmentation: a SegmentationHead and its comments; a SourceSlice and its path
// for each slice; the Segments; the SegmentFrames; and then the pixels, as DICOM packs them.
namespace mixel::io::protocol {

/// The image comments follow, in ASCII.
struct SegmentationHead {
  std::uint32_t slices;
  std::uint32_t segments;
  std::uint32_t frames;
  bool segments_overlap;
  Text series_description;
  std::uint32_t comment_bytes;
};

/// A path in UTF-8 follows.
struct SourceSlice {
  Frame frame;
  std::uint32_t path_bytes;
};

/// A concept in a coding scheme; none if `value` is empty.
struct Code {
  Text value;
  Text scheme;
  Text meaning;
};

struct Segment {
  Text label;
  Code category;
  Code type;
  Code side;
  std::array<std::uint8_t, 3> rgb;
};

/// One segment in one slice. Both count from 0.
struct SegmentFrame {
  std::uint32_t segment;
  std::uint32_t slice;
};

}  // namespace mixel::io::protocol
