#pragma once

#include "compute/program.hpp"

namespace mixel::registration {

/// The kernels of cl_kernels/register/.
const compute::Program& program();

}  // namespace mixel::registration
