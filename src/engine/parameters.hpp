#pragma once

#include "compute/device_image.hpp"
#include "model/brain.hpp"
#include "model/shared.hpp"
#include "model/voxel_work.hpp"

// The model's structs as tables of their counterparts in cl_kernels/segment/parameters.h.
namespace mixel::engine {

DeviceImage kernel_parameters(const model::Brain& brain, const model::NoiseProbe& probe);
DeviceImage kernel_parameters(const model::Brain& brain, const model::NoiseFilter& filter);
DeviceImage kernel_parameters(const model::Brain& brain, const model::Round& round);

DeviceImage correction_of(const model::Brain& brain, const model::BiasField& field, int channel);

}  // namespace mixel::engine
