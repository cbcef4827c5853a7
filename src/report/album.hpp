#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "report/intensities.hpp"
#include "report/run.hpp"
#include "report/slicing.hpp"

namespace mixel::report {

inline constexpr std::array planes{Plane::axial, Plane::coronal, Plane::sagittal};
inline constexpr int slices_per_row = 6;

/// What the pictures of one page are made from.
struct Album {
  Album(const Run& finished, int most_pixels);

  /// A channel, from black to white.
  std::vector<std::uint8_t> grey_pixels(const Slice& slice, std::size_t channel) const;
  /// The same as an SVG layer.
  std::string scan(const Slice& slice, std::size_t channel) const;
  /// "image 2 (FLAIR)"
  std::string channel_name(std::size_t channel) const;

  const Run& run;
  /// Through the whole mask.
  Slicer slicer;
  /// One a channel.
  std::vector<IntensitySample> samples;
  std::vector<Range> grey_windows;
  /// No slice has more along a side.
  int max_pixels;
};

std::vector<std::uint8_t> slice_of(const Slice& slice, const std::vector<std::uint8_t>& labels);

/// Figures side by side.
std::string slice_row(const std::string& figures_html);

/// Rows on black, below a button that hides and shows their layers of the class "marks". `id` must be unique.
std::string marked_mosaic(const std::string& id, const std::string& button_text,
                          const std::string& rows_html);

}  // namespace mixel::report
