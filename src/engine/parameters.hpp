#pragma once

#include <cstddef>
#include <vector>

#include "model/brain.hpp"
#include "model/shared.hpp"
#include "model/voxel_work.hpp"

// The model's structs as the bytes of their counterparts in cl_kernels/segment/parameters.h.
namespace mixel::engine {

/// Holds any of them.
inline constexpr std::size_t parameter_bytes = sizeof(model::shared::Round);

std::vector<std::byte> kernel_parameters(const model::Brain& brain, const model::NoiseProbe& probe);
std::vector<std::byte> kernel_parameters(const model::Brain& brain, const model::NoiseFilter& filter);
std::vector<std::byte> kernel_parameters(const model::Brain& brain, const model::Round& round);

}  // namespace mixel::engine
