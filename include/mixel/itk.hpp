#pragma once

// Between itk::Image<Pixel, 3> and mixel. The ITK headers are the application's to include, so that any
// ITK 5 will do.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mixel/error.hpp"
#include "mixel/image.hpp"
#include "mixel/result.hpp"

namespace mixel {

/// The image's buffered region, without a copy. Update() its source first.
template <template <class, unsigned> class Image, class Pixel>
ImageView view_of(const Image<Pixel, 3>& image) {
  Grid grid;
  for (unsigned axis = 0; axis < 3; ++axis) {
    grid.size[axis] = image.GetBufferedRegion().GetSize(axis);
    grid.spacing_mm[axis] = image.GetSpacing()[axis];
  }
  return {image.GetBufferPointer(), grid};
}

namespace detail {

template <class Image, class Like>
typename Image::Pointer image_like(const Like& like, std::size_t voxels) {
  if (like.GetBufferedRegion().GetNumberOfPixels() != voxels) {
    throw InputError("The ITK image differs in size from the result. Give the image that was segmented.");
  }
  auto image = Image::New();
  image->CopyInformation(&like);
  image->SetBufferedRegion(like.GetBufferedRegion());
  image->SetRequestedRegion(like.GetBufferedRegion());
  image->Allocate();
  return image;
}

}  // namespace detail

/// Result::labels or a preview as a new image, placed like the one that was segmented.
template <template <class, unsigned> class Image, class Pixel>
typename Image<std::uint8_t, 3>::Pointer to_itk(const std::vector<std::uint8_t>& labels,
                                                const Image<Pixel, 3>& like) {
  auto image = detail::image_like<Image<std::uint8_t, 3>>(like, labels.size());
  std::copy(labels.begin(), labels.end(), image->GetBufferPointer());
  return image;
}

/// The same for one of a Result's maps.
template <template <class, unsigned> class Image, class Pixel>
typename Image<float, 3>::Pointer to_itk(const VoxelMap& map, const Image<Pixel, 3>& like) {
  auto image = detail::image_like<Image<float, 3>>(like, map.size());
  map.read(0, map.size(), image->GetBufferPointer());
  return image;
}

}  // namespace mixel
