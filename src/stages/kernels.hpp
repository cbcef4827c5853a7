#pragma once

#include "compute/queue.hpp"
#include "image/affine.hpp"
#include "image/trilinear.hpp"
#include "model/layout.hpp"
#include "network/classes.hpp"
#include "registration/displacement.hpp"

namespace mixel {

/// The structs and constants that the kernels of the stages are compiled with.
namespace shared {
#include "../../cl_kernels/stages/parameters.h"
}

namespace stages {

/// The kernels of cl_kernels/stages/ and cortex/, in several programs so that a run builds only those that it
/// needs.
const compute::Program& anatomy_program();
const compute::Program& verdict_program();
const compute::Program& standard_space_program();
const compute::Program& cortex_program();
const compute::Program& visits_program();

shared::GridMap grid_map(const image::Affine& to_voxels, const Grid& grid);

/// What the kernels do with a GridMap, for the references.
image::Point mapped(const shared::GridMap& map, const image::Point& place);
float interpolated(const DeviceImage& image, const shared::GridMap& map, const image::Point& place);

/// The grid of a layout's box.
Grid box_of(const model::Layout& layout);

template <class Three, class T>
void assign_three(T (&to)[3], const Three& from) {
  for (int a = 0; a < 3; ++a) to[a] = static_cast<T>(from[a]);
}

}  // namespace stages
}  // namespace mixel
