#pragma once

#include <string>
#include <vector>

#include "mixel/anatomy.hpp"

namespace mixel::atlas {

struct LobeOfParcels {
  std::string name;
  std::vector<const Structure*> parcels;
};

/// Groups the parcels that have FreeSurfer's codes for the Desikan-Killiany regions. The left lobes come
/// first, and one without any parcel is left out.
std::vector<LobeOfParcels> lobes_of(const std::vector<Structure>& parcels);

}  // namespace mixel::atlas
