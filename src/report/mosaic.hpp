#pragma once

#include <string>

#include "report/intensities.hpp"
#include "report/run.hpp"
#include "report/slicing.hpp"

namespace mixel::report {

/// The first channel in three planes under its tissue boundaries, with a legend and a choice of overlay.
/// No slice has more than `max_pixels` a side.
std::string tissue_mosaic(const Run& run, const Slicer& slicer, const IntensitySample& sample,
                          int max_pixels);

/// One channel's bias field in three planes, with its colour scale.
std::string bias_mosaic(const Result& result, std::size_t channel, const Slicer& slicer,
                        const IntensitySample& sample, int max_pixels);

/// The style that both need.
std::string mosaic_css();

}  // namespace mixel::report
