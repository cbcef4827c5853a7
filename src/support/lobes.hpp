#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "mixel/anatomy.hpp"

namespace mixel::support {

struct LobeOfParcels {
  std::string name;
  std::vector<const Structure*> parcels;
};

/// Groups the parcels that have FreeSurfer's codes for the Desikan-Killiany regions. The left lobes come
/// first, and one without any parcel is left out.
inline std::vector<LobeOfParcels> lobes_of(const std::vector<Structure>& parcels) {
  // The numbers are a code's last digits.
  const std::vector<std::pair<std::string, std::vector<int>>> members{
      {"Frontal", {3, 12, 14, 17, 18, 19, 20, 24, 27, 28, 32}},
      {"Parietal", {8, 22, 25, 29, 31}},
      {"Temporal", {1, 6, 7, 9, 15, 16, 30, 33, 34}},
      {"Occipital", {5, 11, 13, 21}},
      {"Cingulate", {2, 10, 23, 26}},
      {"Insula", {35}}};
  std::vector<LobeOfParcels> lobes;
  for (const auto& [side, thousands] : {std::pair{"Left-", 1000}, {"Right-", 2000}}) {
    for (const auto& [name, numbers] : members) {
      LobeOfParcels lobe{side + name};
      for (const Structure& parcel : parcels) {
        if (std::ranges::count(numbers, parcel.code - thousands) > 0) lobe.parcels.push_back(&parcel);
      }
      if (!lobe.parcels.empty()) lobes.push_back(std::move(lobe));
    }
  }
  return lobes;
}

}  // namespace mixel::support
