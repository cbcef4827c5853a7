#include "stages/lesions/filling.hpp"

#include <algorithm>
#include <cmath>

#include "model/estimate.hpp"
#include "stages/stored_map.hpp"

namespace mixel::stages {

VoxelMap with_lesions_filled(const ImageView& first, const Result& result) {
  const auto filled = first.visit([&](const auto* voxels) {
    return std::make_shared<std::vector<float>>(voxels, voxels + first.grid.voxels());
  });
  const Fit& fit = *result.fit;
  const std::vector<std::uint8_t>& mask = result.lesions.value().mask;
  const auto& size = first.grid.size;
  const auto along = [&](int axis, std::size_t at) {
    return fit.axes[axis].coordinate(static_cast<int>(at) - fit.axes[axis].first);
  };
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i] == 0) continue;
    const auto row = fit.fields[0].row(along(1, i / size[0] % size[1]), along(2, i / size[0] / size[1]));
    const double field = std::exp(model::BiasField::log_field(row, along(0, i % size[0])));
    (*filled)[i] = fit.scales[0].to_raw(fit.tissues[fit.classes - 1].mean[0] * field);
  }
  return stored_map(filled);
}

}  // namespace mixel::stages
