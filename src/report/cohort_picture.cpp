// A scan's picture on the contact sheet.

#include "report/cohort_picture.hpp"

#include <algorithm>
#include <cmath>

#include "mixel/cohort.hpp"
#include "mixel/colours.hpp"
#include "report/intensities.hpp"
#include "report/picture.hpp"

namespace mixel::io {
namespace {

using report::thumbnail_height;
using report::thumbnail_width;

constexpr std::size_t no_voxel = -1;

/// The voxel behind each pixel: three slices side by side, at one scale.
std::vector<std::size_t> thumbnail_voxels(const Geometry& geometry, const Result& result) {
  using report::Plane;
  const report::Slicer slicer(geometry, result.labels);
  std::vector<report::Slice> slices;
  double width_mm = 0;
  double height_mm = 0;
  // Of six: through the ventricles, the hippocampi, and beside the midline.
  for (const auto& [plane, place] :
       {std::pair{Plane::axial, 3U}, {Plane::coronal, 3U}, {Plane::sagittal, 2U}}) {
    const std::vector<report::Slice> all = slicer.slices(plane, 6, thumbnail_width);
    const report::Slice& slice = slices.emplace_back(all[place * all.size() / 6]);
    width_mm += slice.width * slice.pixel_width_mm;
    height_mm = std::max(height_mm, slice.height * slice.pixel_height_mm);
  }
  const double pixel_mm = std::max(width_mm / thumbnail_width, height_mm / thumbnail_height);
  std::vector<std::size_t> voxels(std::size_t{thumbnail_width} * thumbnail_height, no_voxel);
  double left_mm = (thumbnail_width * pixel_mm - width_mm) / 2;
  for (const report::Slice& slice : slices) {
    for (int y = 0; y < thumbnail_height; ++y) {
      const double row =
          (y + 0.5 - thumbnail_height / 2.0) * pixel_mm / slice.pixel_height_mm + slice.height / 2.0;
      for (int x = 0; row >= 0 && row < slice.height && x < thumbnail_width; ++x) {
        const double column = ((x + 0.5) * pixel_mm - left_mm) / slice.pixel_width_mm;
        if (column >= 0 && column < slice.width)
          voxels[y * thumbnail_width + x] = slice.voxel(static_cast<int>(column), static_cast<int>(row));
      }
    }
    left_mm += slice.width * slice.pixel_width_mm;
  }
  return voxels;
}

}  // namespace

std::string cohort_picture(const Input& input, const Geometry& geometry, const Result& result) {
  constexpr double tissue_tint = 0.35;
  const std::vector<std::size_t> voxels = thumbnail_voxels(geometry, result);
  std::vector<float> values(voxels.size());
  std::vector<float> in_brain;
  input.channels.at(0).visit([&](const auto* image) {
    for (std::size_t i = 0; i < voxels.size(); ++i) {
      values[i] = voxels[i] != no_voxel ? static_cast<float>(image[voxels[i]]) : NAN;
      if (std::isfinite(values[i]) && result.labels[voxels[i]] != 0) in_brain.push_back(values[i]);
    }
  });
  const report::Range range = in_brain.empty() ? report::Range{0, 1} : report::central_range(in_brain, 0.01);
  const double black = std::min(0.0, range.low);
  std::vector<std::uint8_t> pixels(3 * voxels.size());
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    if (voxels[i] == no_voxel) continue;
    // In this order, NaN becomes black.
    const double grey = std::min(std::max(0.0, 230 * (values[i] - black) / (range.high - black)), 255.0);
    const std::uint8_t label = result.labels[voxels[i]];
    const bool is_lesion = result.lesions && result.lesions->mask[voxels[i]] != 0;
    const double tint = is_lesion ? 1 : label != 0 ? tissue_tint : 0;
    const std::uint32_t rgb = is_lesion ? lesion_rgb : class_rgb(label - 1U);
    for (int c = 0; c < 3; ++c)
      pixels[3 * i + c] = static_cast<std::uint8_t>((1 - tint) * grey + tint * (rgb >> (16 - 8 * c) & 0xff));
  }
  return report::jpeg(pixels, thumbnail_width, thumbnail_height, 70);
}

}  // namespace mixel::io
