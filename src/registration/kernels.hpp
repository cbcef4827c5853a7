#pragma once

#include "compute/program.hpp"

namespace mixel::registration {

/// The kernels of cl_kernels/register/.
const compute::Program& program();
/// Those that register one person's visits to each other, which a single scan does not need.
const compute::Program& group_program();

}  // namespace mixel::registration
