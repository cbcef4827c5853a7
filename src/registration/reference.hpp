#pragma once

#include "mixel/cancel.hpp"
#include "registration/passes.hpp"

// The passes in plain double-precision C++, on one thread: the specification of cl_kernels/register/.
namespace mixel::registration {

Products products_plainly(const Points& points, const DeviceImage& volume, const image::Affine& to_cell);

void deform_plainly(const DeviceImage& fixed, const DeviceImage& moving, const Displacement& start,
                    int rounds, const Deformed& found, const CancelToken& cancel);

void warp_plainly(const model::Layout& layout, const Warp& warp, const CancelToken& cancel);

}  // namespace mixel::registration
