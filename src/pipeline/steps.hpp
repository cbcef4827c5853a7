#pragma once

#include <optional>
#include <vector>

#include "engine/run.hpp"
#include "pipeline/context.hpp"
#include "stages/find/sighting.hpp"

// The steps that several lists of stages take.
namespace mixel::pipeline {

compute::KernelVariant prepare_model(compute::Device& device, const engine::ModelShape& shape);

/// Many runs without an atlas need no network, so these kernels may be built only when one does.
void prepare_networks(compute::Device& device);

/// stages::find_brain(), with its progress and its kernels.
std::optional<stages::Sighting> find_brain(const stages::Scan& scan, const Context& context);

/// Fits the model of intensities alone, which may have priors of the user's.
engine::Fitted fit_tissues(model::Layout layout, const std::vector<DeviceImage>& channels,
                           const std::vector<DeviceImage>& priors, const Options& options,
                           engine::ResultMemory& memory, const Context& context);

void await(engine::Tasks tasks);

void add_notices(Result& result, const std::vector<Notice>& notices);

}  // namespace mixel::pipeline
