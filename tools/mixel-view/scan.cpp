#include "scan.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace mixel::view {
namespace {

GreyWindow usual_window(const ImageView& image) {
  constexpr int samples = 50000;
  std::vector<double> values;
  // At random, since a regular step may fall in with the rows.
  std::minstd_rand random;
  std::uniform_int_distribution<std::size_t> any_voxel(0, image.grid.voxels() - 1);
  image.visit([&](const auto* voxels) {
    for (int i = 0; i < samples; ++i) {
      if (const double value = voxels[any_voxel(random)]; std::isfinite(value)) values.push_back(value);
    }
  });
  if (values.empty()) return {};
  std::ranges::sort(values);
  const double black = values[values.size() / 200];
  // The background may be nearly all of the volume, so it has no say in what is white.
  const auto brighter = values.end() - std::ranges::upper_bound(values, black);
  const double white = brighter > 0 ? values[values.size() - 1 - brighter / 500] : black + 1;
  return {(black + white) / 2, white - black};
}

}  // namespace

Scan::Scan(io::SubjectFiles sources, const CancelToken& cancel)
    : files(std::move(sources)), subject(io::load_subject(files, 0, cancel)), voxel_axes(subject.geometry()) {
  for (const io::Volume& channel : subject.channels) greys.push_back(usual_window(channel.view()));
}

}  // namespace mixel::view
