#pragma once

#include "measure/tuning/search.hpp"
#include "mixel/engine.hpp"

namespace mixel::tuning {

/// Builds variants on the device that `engine_options` names, rejects those whose analysis of `input` is not
/// close to `reference`, and times their kernels by the device's clock. `input` must outlive what it builds.
ModelSearch::Builder device_builder(const EngineOptions& engine_options, const Input& input,
                                    const PipelineOptions& options, const Result& reference,
                                    const CancelToken& cancel = {});

/// The same for the network's kernels, which label `brain`. It is an upright T1, and must outlive what is
/// built.
NetworkSearch::Builder network_builder(const EngineOptions& engine_options, const ImageView& brain,
                                       const CancelToken& cancel = {});

}  // namespace mixel::tuning
