#pragma once

#include "stages/name/structures.hpp"

namespace mixel::stages {

/// name_voxels() in plain C++: the specification of cl_kernels/stages/naming.cl.
void name_plainly(const NameSources& sources, const Named& named);

}  // namespace mixel::stages
