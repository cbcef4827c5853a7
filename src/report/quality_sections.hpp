#pragma once

#include <string>

#include "report/album.hpp"

namespace mixel::report {

/// The verdict with its reasons, then the other warnings. Without a verdict, the warnings alone.
std::string verdict_section(const Run& run);

/// The place of each reason that has one, in three planes.
std::string places_section(const Album& album);

/// The places where the model fits worst. Empty if the result does not tell.
std::string misfit_section(const Album& album);

/// For each further channel, its motion and its place under the first one's boundaries.
std::string alignment_sections(const Album& album);

/// The style that these need.
std::string quality_css();

}  // namespace mixel::report
