#pragma once

#include <cstddef>
#include <vector>

#include "pipeline/lesion_site.hpp"

namespace mixel::pipeline {

/// Without a FLAIR: what looks like grey matter where there can be none. `shades` is an image on the scale of
/// Atlas::tissues.
std::vector<std::size_t> dark_lesions(const LesionSite& site, const image::Volume& shades, bool from_t1);

}  // namespace mixel::pipeline
