#include "stages/find/overview.hpp"

#include <algorithm>
#include <cmath>
#include <future>

namespace mixel::stages {

ops::Limits limits_of(const ImageView& image) {
  // A prime, so that the sample does not follow rows or planes.
  const std::size_t step = image.grid.voxels() > 1'000'000 ? 251 : 7;
  std::vector<float> sample;
  image.visit([&](const auto* voxels) {
    for (std::size_t i = 0; i < image.grid.voxels(); i += step) {
      if (const auto value = static_cast<float>(voxels[i]); std::isfinite(value)) sample.push_back(value);
    }
  });
  const float low = image::quantile(sample, 0.005);
  // The subject may fill little of the view.
  const float lit = low + (image::quantile(sample, 0.995) - low) / 8;
  std::erase_if(sample, [lit](float value) { return value <= lit; });
  return {low, sample.empty() ? low : image::quantile(std::move(sample), 0.98), low};
}

Scan::Scan(Queue& queue, DeviceImage image, bool with_limits) : voxels(std::move(image)), shown(voxels) {
  // The host looks at its samples while the upload holds this thread.
  const ImageView view = voxels.view();
  auto looked = queue.workers().start([&] { return survey(view); });
  std::future<ops::Limits> limited;
  if (with_limits) limited = queue.workers().start([&] { return limits_of(view); });
  queue.send_ahead(voxels);
  surveyed = looked.get();
  if (!with_limits) return;
  limits = limited.get();
  // Ripples reach a little below a background that is dark.
  if (background() <= std::lerp(limits.low, limits.high, least_signal)) return;
  std::vector<float> values = image::floats_of(view);
  std::ranges::replace(values, background(), image::unknown);
  shown = compute::image_of(view.grid, std::move(values));
  limits = limits_of(shown.view());
}

DeviceImage overview(Queue& queue, const DeviceImage& scan, ops::Limits limits, double cell_mm,
                     std::size_t most_cells) {
  const double view_mm3 = 1000 * scan.grid.voxel_ml() * static_cast<double>(scan.grid.voxels());
  cell_mm = std::max(cell_mm, 1.05 * std::cbrt(view_mm3 / static_cast<double>(most_cells)));
  while (ops::shrunk_grid(scan.grid, cell_mm).voxels() > most_cells) cell_mm *= 1.5;
  limits.normalises = true;
  return ops::shrink(queue, scan, cell_mm, limits);
}

float background_of(const image::Volume& cells) {
  std::vector<float> corners;
  for (int k = 0; k < 8; ++k) {
    const auto end = [&](int a) { return (k >> a & 1) * (cells.grid.size[a] - 1); };
    corners.push_back(cells.values[(end(2) * cells.grid.size[1] + end(1)) * cells.grid.size[0] + end(0)]);
  }
  std::erase_if(corners, [](float value) { return std::isnan(value); });
  return image::quantile(corners, 0.5);
}

}  // namespace mixel::stages
