#pragma once

#include <cstddef>
#include <vector>

#include "model/brain.hpp"
#include "model/voxel_work.hpp"

// The structs of cl_kernels/segment/parameters.cl, as the floats that they are made of.
namespace mixel::engine {

/// Holds any of them.
inline constexpr std::size_t parameter_bytes = 1 << 14;

std::vector<float> kernel_parameters(const model::Brain& brain, const model::NoiseProbe& probe);
std::vector<float> kernel_parameters(const model::Brain& brain, const model::NoiseFilter& filter);
std::vector<float> kernel_parameters(const model::Brain& brain, const model::Round& round);

}  // namespace mixel::engine
