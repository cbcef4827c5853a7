#pragma once

/// The structs and constants that the kernels are compiled with.
namespace mixel::model::shared {
#include "../../cl_kernels/ops/parameters.h"
#include "../../cl_kernels/segment/parameters.h"
}  // namespace mixel::model::shared
