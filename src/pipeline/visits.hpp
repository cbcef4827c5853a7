#pragma once

#include <vector>

#include "mixel/change.hpp"
#include "mixel/pipeline.hpp"
#include "pipeline/context.hpp"

namespace mixel::pipeline {

/// Throws InputError unless there are the right number of visits, and each suits the options.
void check_visits(const std::vector<Input>& visits, const PipelineOptions& options);

/// The list of stages behind Engine::measure_change. The results lack only the device's name and the times.
Change measure_change(const std::vector<Input>& visits, const PipelineOptions& options,
                      const Context& context);

}  // namespace mixel::pipeline
