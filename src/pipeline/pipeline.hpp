#pragma once

#include "mixel/pipeline.hpp"
#include "pipeline/context.hpp"

namespace mixel::pipeline {

/// Engine::segment, but for the device's name and the times.
Result fit_tissues(const Input& input, const Options& options, const Context& context);

/// Engine::analyse, likewise. `atlas` is null if none is wanted.
Result analyse(const Input& input, const PipelineOptions& options, const Context& context);

}  // namespace mixel::pipeline
