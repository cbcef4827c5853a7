#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "mixel/result.hpp"

// A result's figures of the cortex, under the names and in the order that all tables give them.
namespace mixel::support {

inline constexpr std::array whole_cortex_names{"mean", "left", "right"};
inline constexpr const char* thickness_withheld = "thickness_withheld";

/// The whole cortex and each side, then the lobes and the regions.
inline std::vector<RegionThickness> thickness_figures(const Thickness& thickness) {
  std::vector<RegionThickness> figures{{whole_cortex_names[0], thickness.mean_mm},
                                       {whole_cortex_names[1], thickness.left_mm},
                                       {whole_cortex_names[2], thickness.right_mm}};
  figures.insert(figures.end(), thickness.lobes.begin(), thickness.lobes.end());
  figures.insert(figures.end(), thickness.regions.begin(), thickness.regions.end());
  return figures;
}

/// The parcels that are no structures themselves.
inline std::vector<Structure> cortical_parcels(const Anatomy& anatomy) {
  std::vector<Structure> parcels = anatomy.parcels;
  std::erase_if(parcels, [&](const Structure& parcel) {
    return std::ranges::count(anatomy.structures, parcel.name, &Structure::name) > 0;
  });
  return parcels;
}

/// Null unless the thickness was asked for and withheld.
inline const Notice* why_no_thickness(const Result& result) {
  const auto found = std::ranges::find(result.notices, thickness_withheld, &Notice::code);
  return found == result.notices.end() ? nullptr : &*found;
}

}  // namespace mixel::support
