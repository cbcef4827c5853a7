#pragma once

#include <vector>

#include "mixel/anatomy.hpp"
#include "ops/parts.hpp"
#include "registration/displacement.hpp"

// The lesions one by one.
namespace mixel::stages {

/// The volume and the centre of each part of a mask on that grid, in the same order.
std::vector<Lesion> measure_lesions(const std::vector<ops::Part>& parts, const Grid& grid);

/// By the structures within 2 mm of it, or within one voxel if that is more. They have FreeSurfer's codes.
LesionSite site_of(const ops::Part& part, const Grid& grid, const std::vector<std::uint8_t>& structures);

/// Gives each lesion its place in the atlas's world.
void place_in_atlas(Queue& queue, const registration::Deformation& deformation, std::vector<Lesion>& lesions);

}  // namespace mixel::stages
