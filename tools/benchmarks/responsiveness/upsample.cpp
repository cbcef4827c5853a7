#include "upsample.hpp"

#include <algorithm>
#include <cmath>

namespace mixel::benchmark {
namespace {

/// Where a new voxel lies between two old ones along an axis, as offsets into the old volume.
struct Tap {
  std::size_t below;
  std::size_t above;
  double share_above;

  std::size_t nearest() const { return share_above < 0.5 ? below : above; }

  template <class Value>
  double blend(const Value& value_at) const {
    return value_at(below) * (1 - share_above) + value_at(above) * share_above;
  }
};

std::vector<Tap> taps_along(std::size_t size, double step, std::size_t stride) {
  std::vector<Tap> taps(std::max(1L, std::lround(size / step)));
  for (std::size_t i = 0; i < taps.size(); ++i) {
    const double place = std::clamp((i + 0.5) * step - 0.5, 0.0, size - 1.0);
    const auto below = static_cast<std::size_t>(place);
    taps[i] = {below * stride, std::min(below + 1, size - 1) * stride, place - below};
  }
  return taps;
}

float sample(const std::vector<float>& old, const Tap& x, const Tap& y, const Tap& z) {
  if (old[x.nearest() + y.nearest() + z.nearest()] == 0) return 0;
  return z.blend([&](std::size_t k) {
    return y.blend([&](std::size_t j) { return x.blend([&](std::size_t i) { return old[i + j + k]; }); });
  });
}

}  // namespace

FloatVolume upsample(const ImageView& image, double spacing_mm) {
  const Grid& grid = image.grid;
  const auto old =
      image.visit([&](const auto* voxels) { return std::vector<float>(voxels, voxels + grid.voxels()); });
  FloatVolume volume;
  std::array<std::vector<Tap>, 3> taps;
  for (std::size_t axis = 0, stride = 1; axis < 3; stride *= grid.size[axis++]) {
    taps[axis] = taps_along(grid.size[axis], spacing_mm / grid.spacing_mm[axis], stride);
    volume.grid.size[axis] = taps[axis].size();
    volume.grid.spacing_mm[axis] = spacing_mm;
  }
  volume.voxels.reserve(volume.grid.voxels());
  for (const Tap& z : taps[2]) {
    for (const Tap& y : taps[1]) {
      for (const Tap& x : taps[0]) volume.voxels.push_back(sample(old, x, y, z));
    }
  }
  return volume;
}

}  // namespace mixel::benchmark
