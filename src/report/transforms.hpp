#pragma once

#include <array>

#include "mixel/anatomy.hpp"
#include "mixel/io/geometry.hpp"

// A StandardSpace as its files hold it. ITK may place a scan by its qform where mixel goes by the sform. The
// fields are for ITK and ANTs, so they lead to and from the place where those see the scan.
namespace mixel::report {

/// The space's grid, with the header of an image in MNI space.
io::Geometry geometry_of(const StandardSpace& space);

/// StandardSpace::to_subject and StandardSpace::to_atlas, for a scan whose file has this geometry.
std::array<VoxelMap, 3> field_to_scan(const StandardSpace& space, const io::Geometry& scan);
std::array<VoxelMap, 3> field_to_atlas(const StandardSpace& space, const io::Geometry& scan);

}  // namespace mixel::report
