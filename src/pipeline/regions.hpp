#pragma once

#include "compute/queue.hpp"
#include "mixel/regions.hpp"

namespace mixel::pipeline {

/// Throws the InputError of mixel::validate().
void check_regions(const Result& result, const RegionOptions& options);

/// The stages behind mixel::measure_regions(), for a result and options that have been checked.
RegionTable measure_regions(Queue& queue, const Result& result, const ImageView& given,
                            const RegionOptions& options);

}  // namespace mixel::pipeline
