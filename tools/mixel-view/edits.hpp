#pragma once

// What each tool does to the voxels. The scene must show a result that has structures.

#include <array>
#include <optional>
#include <vector>

#include "history.hpp"
#include "scene.hpp"

namespace mixel::view {

/// A disc in one slice, or a ball.
struct Brush {
  double radius_mm = 2;
  bool is_ball = false;
};

/// The voxels that the brush covers as it moves in a straight line within one slice of the plane.
std::vector<Place> swept_by(const Brush& brush, const VoxelAxes& axes, Plane plane, const Place& from,
                            const Place& to);

/// Gives them all one correction.
Edits fill(const Scene& scene, const std::vector<Place>& places, std::uint8_t code);

/// Gives each of them that has this structure the nearest other one. A lesion becomes white matter if it
/// borders on any.
Edits erase(const Scene& scene, const std::vector<Place>& places, std::uint8_t structure);

/// Erases the whole lesion that holds the place. Throws InputError if none does.
Edits delete_lesion(const Scene& scene, const Place& place);

/// Marks as lesion the connected voxels that are more like the seed than like the white matter around it, in
/// the image that is shown. Throws InputError if the seed does not stand out from that white matter.
Edits grow_lesion(const Scene& scene, const Place& seed);

}  // namespace mixel::view
