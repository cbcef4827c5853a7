#include "stages/cortex/means.hpp"

#include <algorithm>

#include "model/unpack.hpp"
#include "stages/totals.hpp"
#include "support/lobes.hpp"

namespace mixel::stages {
namespace {

/// A mean over less surface than this would be mostly noise. The smallest parcels have about 300 mm².
constexpr double least_area_mm2 = 50;

}  // namespace

std::optional<Thickness> collect_thickness(Queue& queue, const Atlas& atlas, const engine::Brain& brain,
                                           const PooledColumns& pooled, const Anatomy& anatomy,
                                           engine::ResultMemory& memory) {
  const std::vector<std::uint64_t> totals = download_totals(queue, pooled.totals);
  const double column_mm2 = 1000 * brain.layout->grid.voxel_ml() / (HIGHEST_START - LOWEST_START);
  const auto mean_where = [&](const auto& counts) -> std::optional<double> {
    double sum = 0;
    double columns = 0;
    for (int k = 0; k < 2 * REGIONS; ++k) {
      if (!counts(k % 2, atlas.regions.codes[k / 2][k % 2].parcel)) continue;
      sum += static_cast<double>(totals[k]);
      columns += static_cast<double>(totals[2 * REGIONS + k]);
    }
    if (columns * column_mm2 < least_area_mm2) return std::nullopt;
    return sum / columns / THICKNESS_PER_MM;
  };
  const std::optional<double> mean = mean_where([](int /*side*/, int /*code*/) { return true; });
  if (!mean) return std::nullopt;

  Thickness thickness{
      model::map_of_units(brain, memory.download<std::uint16_t>(pooled.maps), THICKNESS_PER_MM), *mean,
      mean_where([](int side, int /*code*/) { return side == 0; }),
      mean_where([](int side, int /*code*/) { return side == 1; })};
  for (const support::LobeOfParcels& lobe : support::lobes_of(anatomy.parcels)) {
    thickness.lobes.push_back({lobe.name, mean_where([&](int /*side*/, int code) {
                                 return std::ranges::count(lobe.parcels, code, &Structure::code) > 0;
                               })});
  }
  for (const Structure& parcel : anatomy.parcels) {
    if (atlas.regions.is_cortical_parcel(parcel.code))
      thickness.regions.push_back(
          {parcel.name, mean_where([&](int /*side*/, int code) { return code == parcel.code; })});
  }
  return thickness;
}

}  // namespace mixel::stages
