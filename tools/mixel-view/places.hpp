#pragma once

#include <array>
#include <optional>
#include <variant>
#include <vector>

#include "scene.hpp"

namespace mixel::view {

/// The things that a row or a reason can lead to.
namespace target {
/// A structure or a parcel.
struct Region {
  int code;
};
struct Parcels {
  /// In rising order.
  std::vector<int> codes;
};
struct Tissue {
  int label;
};
struct LesionAt {
  std::array<double, 3> centre_mm;
};
struct Voxel {
  std::array<std::size_t, 3> index;
};
}  // namespace target
using Target = std::variant<target::Region, target::Parcels, target::Tissue, target::LesionAt, target::Voxel>;

/// The target's voxel that lies nearest to its centre; nothing if the shown result has none.
std::optional<Place> place_of(const Scene& scene, const Target& wanted);

}  // namespace mixel::view
