#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "mixel/image.hpp"

// What mixel_io and mixel-itk-reader say to each other. They are built together, so structs travel as they
// are.
namespace mixel::io::protocol {

/// The reader's first words. Change it with any struct here.
inline constexpr std::uint64_t greeting = 0x6d'69'78'65'6c'00'00'05;

enum class Task : std::uint32_t {
  /// Answered with a Frame for each slice of a DICOM file.
  list_frames,
  /// Answered with an ImageInfo.
  open_dicom,
  open_nrrd,
  open_metaimage,
  /// Answered with the voxels of the file that was opened last.
  read_voxels,
  /// Has no path. Answered with a DICOM file; see segmentation_protocol.hpp.
  write_segmentation,
};

/// A path in UTF-8 follows, and then the attachment.
struct Request {
  Task task;
  std::uint32_t path_bytes;
  std::uint64_t attachment_bytes;
};

/// The answer follows, or else the reason for a failure.
struct Reply {
  std::uint64_t failed;
  std::uint64_t bytes;
};

/// Ends at the first NUL, and always has one.
using Text = std::array<char, 72>;

enum class Component : std::int32_t { magnitude, phase, real, imaginary };

/// What the slices of one volume have in common.
struct StackKey {
  std::int32_t series_number;
  Text series_uid;
  /// Checksums, so that who the patient is stays in the reader; 0 if unknown.
  std::uint64_t patient;
  std::uint64_t study;
  std::int32_t echo_number;
  std::int32_t echo_microseconds;
  std::int32_t inversion_milliseconds;
  /// Tells magnitude from phase, water from fat, and so on.
  Text image_type;
  Component component;
  std::int32_t columns;
  std::int32_t rows;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the comparison with 0 that this implies.
  auto operator<=>(const StackKey&) const = default;
};

/// One DICOM slice, in DICOM's coordinates. Numbers that the file does not give are 0.
struct Frame {
  StackKey key;
  Text description;
  std::int32_t instance_number;
  std::uint32_t index_in_file;
  std::uint32_t frames_in_file;
  std::array<double, 3> position;
  /// The steps to the next column and the next row.
  std::array<double, 3> across;
  std::array<double, 3> down;
  double thickness;
  double spacing_between_slices;
  double slope;
  double intercept;
  /// Whether the file holds all the pixel data that it announces.
  bool whole;
  /// Without a place, its position and steps mean nothing.
  bool placed;
  std::int32_t stack_id;

  Text modality;
  Text manufacturer;
  Text model;
  double field_strength_t;
  double echo_ms;
  double repetition_ms;
  double inversion_ms;
  bool three_dimensional;
  bool echo_planar;
  /// Of the study, in days since 1970.
  bool has_day;
  std::int32_t day;
  bool gradient_echo;
  Text body_part;
  /// As the operator entered it, or "yes" if the tags tell only that one was given.
  Text contrast_agent;
  /// A checksum of the serial number.
  std::uint64_t scanner;
};

struct ImageInfo {
  std::array<std::int64_t, 7> dimensions;
  std::uint32_t components;
  ScalarType type;
  /// The three voxel steps and the origin, in DICOM's coordinates. A DICOM file has its Frames instead.
  std::array<std::array<double, 3>, 4> columns;
};

}  // namespace mixel::io::protocol
