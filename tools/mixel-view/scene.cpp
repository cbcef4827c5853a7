#include "scene.hpp"

#include <algorithm>
#include <cmath>

#include "mixel/colours.hpp"

namespace mixel::view {
namespace {

constexpr std::uint32_t opaque = 0xff000000;
constexpr int most_labels = 8;

/// `weight` is the colour's share, out of 256.
std::uint32_t tinted(std::uint32_t grey, std::uint32_t colour, std::uint32_t weight) {
  std::uint32_t mixed = opaque;
  for (int shift = 0; shift < 24; shift += 8) {
    mixed |= (grey * (256 - weight) + (colour >> shift & 0xff) * weight) >> 8 << shift;
  }
  return mixed;
}

/// A pixel for each label and shade of grey, which is quicker than blending each voxel.
using Palette = std::array<std::array<std::uint32_t, 256>, most_labels + 1>;

Palette palette_at(double opacity) {
  Palette palette{};
  for (int label = 0; label <= most_labels; ++label) {
    for (std::uint32_t shade = 0; shade < 256; ++shade) {
      palette[label][shade] = label > 0 ? tinted(shade, label_colour(label), std::lround(256 * opacity))
                                        : opaque | shade * 0x010101;
    }
  }
  return palette;
}

}  // namespace

PlaneAxes axes_of(Plane plane) {
  return {static_cast<int>(plane), plane == Plane::sagittal ? 1 : 0, plane == Plane::axial ? 1 : 2};
}

std::uint32_t label_colour(int label) { return opaque | class_rgb(label - 1); }

void Scene::reset_view() {
  for (int axis = 0; axis < 3; ++axis) {
    cursor[axis] = scan->anatomy.size(axis) / 2;
    centre[axis] = scan->anatomy.size(axis) / 2.0;
  }
  zoom = 1;
  grey = scan->grey;
}

std::vector<std::uint32_t> Scene::slice(Plane plane) const {
  const Anatomy& anatomy = scan->anatomy;
  const PlaneAxes axes = axes_of(plane);
  const int width = anatomy.size(axes.across);
  const std::ptrdiff_t step = anatomy.stride(axes.across);
  const std::uint8_t* overlay = labels && show_labels ? labels->data() : nullptr;
  const Palette palette = palette_at(opacity);
  const double black = grey.level - grey.width / 2;
  const double gain = 255 / grey.width;

  std::vector<std::uint32_t> pixels(static_cast<std::size_t>(width) * anatomy.size(axes.up));
  scan->volume.view().visit([&](const auto* voxels) {
    Place row{};
    row[axes.through] = cursor[axes.through];
    for (std::uint32_t* out = pixels.data(); row[axes.up] < anatomy.size(axes.up); ++row[axes.up]) {
      auto at = static_cast<std::ptrdiff_t>(anatomy.offset(row));
      for (int x = 0; x < width; ++x, at += step) {
        const double scaled = (voxels[at] - black) * gain;
        // Written so that NaN is black.
        const auto shade = static_cast<std::uint32_t>(scaled > 0 ? std::min(scaled, 255.0) : 0);
        *out++ = palette[overlay != nullptr ? overlay[at] : 0][shade];
      }
    }
  });
  return pixels;
}

}  // namespace mixel::view
