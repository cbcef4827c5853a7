#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>

#include "image/affine.hpp"
#include "io/nifti_space.hpp"
#include "io/text.hpp"
#include "io/voxels.hpp"
#include "mixel/error.hpp"
#include "mixel/io/volume.hpp"

namespace mixel::io {
namespace {

/// For each axis of the target, the source's axis that runs along it, and whether backwards.
struct AxisOrder {
  std::array<std::size_t, 3> axis{0, 1, 2};
  unsigned flips = 0;

  bool flipped(std::size_t target_axis) const { return (flips >> target_axis & 1U) != 0; }
  bool operator==(const AxisOrder&) const = default;
};

Grid reordered(const Geometry& source, const AxisOrder& order) {
  Grid grid{.orientation = source.affine()};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    grid.size[axis] = source.grid().size[order.axis[axis]];
    for (std::size_t row = 0; row < 3; ++row) {
      const double step = source.affine()[row][order.axis[axis]];
      (*grid.orientation)[row][axis] = order.flipped(axis) ? -step : step;
      if (order.flipped(axis)) (*grid.orientation)[row][3] += step * (grid.size[axis] - 1.0);
    }
  }
  return grid;
}

std::optional<AxisOrder> find_order(const Geometry& source, const Size& size, const Affine& target) {
  AxisOrder order;
  do {
    for (order.flips = 0; order.flips < 8; ++order.flips) {
      if (image::same_grid(reordered(source, order), {size, {}, target})) return order;
    }
  } while (std::ranges::next_permutation(order.axis).found);
  return std::nullopt;
}

std::shared_ptr<const void> reorder(const ImageView& source, const Size& size, const AxisOrder& order) {
  const Size strides{1, source.grid.size[0], source.grid.size[0] * source.grid.size[1]};
  std::array<std::ptrdiff_t, 3> step{};
  std::ptrdiff_t start = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto stride = static_cast<std::ptrdiff_t>(strides[order.axis[axis]]);
    step[axis] = order.flipped(axis) ? -stride : stride;
    if (order.flipped(axis)) start += stride * static_cast<std::ptrdiff_t>(size[axis] - 1);
  }
  auto voxels = allocate_voxels(source.grid.voxels(), source.type);
  source.visit([&]<class T>(const T* in) {
    T* out = reinterpret_cast<T*>(voxels.get());
    for (std::ptrdiff_t z = 0; z < static_cast<std::ptrdiff_t>(size[2]); ++z) {
      for (std::ptrdiff_t y = 0; y < static_cast<std::ptrdiff_t>(size[1]); ++y) {
        const T* row = in + (start + z * step[2] + y * step[1]);
        for (std::ptrdiff_t x = 0; x < static_cast<std::ptrdiff_t>(size[0]); ++x) *out++ = row[x * step[0]];
      }
    }
  });
  return voxels;
}

bool is_placed(const Geometry& geometry) {
  const NiftiSpace space = NiftiSpace::of(geometry);
  return space.sform() || space.qform();
}

}  // namespace

Volume conform(const Volume& volume, const Geometry& target, const std::string& name) {
  const Geometry& source = volume.geometry();
  const Size& size = target.grid().size;
  std::vector<std::string> warnings = volume.warnings();

  std::optional<AxisOrder> order;
  if (is_placed(source) && is_placed(target)) {
    order = find_order(source, size, target.affine());
    // Tools built on ITK keep only the qform of an image whose two transforms differ.
    if (const auto qform = NiftiSpace::of(target).qform(); !order && qform) {
      order = find_order(source, size, *qform);
      warnings.emplace_back("the file matches the image's qform but not its sform");
    }
  } else if (image::same_grid(source.grid(), target.grid())) {
    order.emplace();
    if (is_placed(source) != is_placed(target)) {
      warnings.emplace_back(
          "only one of this file and the image has an orientation; voxels are paired as stored");
    }
  }
  if (!order) {
    throw InputError("other_grid",
                     text(name, " is not on the image's grid. Resample it onto the image.\n  the image: ",
                          target.describe(), "\n  ", name, ": ", source.describe()));
  }
  const ImageView view = volume.view();
  if (*order != AxisOrder{}) return {reorder(view, size, *order), view.type, target, warnings};
  return {std::shared_ptr<const void>(std::make_shared<Volume>(volume), view.data), view.type, target,
          warnings};
}

}  // namespace mixel::io
