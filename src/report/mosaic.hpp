#pragma once

#include <string>

#include "report/album.hpp"

namespace mixel::report {

/// The first channel in three planes under its tissue boundaries, with a legend and a choice of overlay.
std::string tissue_mosaic(const Album& album);

/// One channel's bias field in three planes, with its colour scale.
std::string bias_mosaic(const Album& album, std::size_t channel);

/// The style that all slices need.
std::string mosaic_css();

}  // namespace mixel::report
