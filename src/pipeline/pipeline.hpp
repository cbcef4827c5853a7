#pragma once

#include "mixel/brain_mask.hpp"
#include "mixel/pipeline.hpp"
#include "pipeline/context.hpp"

// The lists of stages behind Engine's calls. Their results lack only the device's name and the times, and
// their input has been checked.
namespace mixel::pipeline {

/// These build the kernels that such a run needs, and return the variant of the model's.
compute::KernelVariant prepare(compute::Device& device, const Options& options, std::size_t channels,
                               bool with_priors);
compute::KernelVariant prepare(compute::Device& device, const PipelineOptions& options, std::size_t channels,
                               bool with_priors);

Result segment(const Input& input, const Options& options, const Context& context);

Result analyse(const Input& given, const PipelineOptions& options, const Context& context);

BrainMask choose_mask(const ImageView& image, MaskMode mode, const Context& context);

}  // namespace mixel::pipeline
