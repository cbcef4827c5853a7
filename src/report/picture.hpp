#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/slicing.hpp"

namespace mixel::report {

/// `pixels` has one byte each for grey, or three for colour.
std::string jpeg(const std::vector<std::uint8_t>& pixels, int width, int height, int quality);

/// An SVG <image> that fills its <svg>.
std::string embedded_jpeg(const std::string& bytes);

/// An SVG <image> that fills the slice.
std::string embedded_image(const Slice& slice, const std::vector<std::uint8_t>& pixels);

/// A <figure> in the slice's true aspect, with its sides and position marked. `layers_svg` is drawn in units
/// of half a pixel.
std::string slice_figure(Plane plane, const Slice& slice, const std::string& layers_svg);

}  // namespace mixel::report
