#include "stages/lesions/filling.hpp"

#include "image/volume.hpp"
#include "model/estimate.hpp"
#include "stages/stored_map.hpp"

namespace mixel::stages {

VoxelMap with_lesions_filled(const ImageView& first, const Result& result) {
  const auto filled = std::make_shared<std::vector<float>>(image::floats_of(first));
  const Fit& fit = *result.fit;
  const std::vector<std::uint8_t>& mask = result.lesions.value().mask;
  const auto& size = first.grid.size;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i] == 0) continue;
    const double field =
        fit.field_at(0, int(i % size[0]), int(i / size[0] % size[1]), int(i / size[0] / size[1]));
    (*filled)[i] = fit.scales[0].to_raw(fit.tissues[fit.classes - 1].mean[0] * field);
  }
  return stored_map(filled);
}

}  // namespace mixel::stages
