#pragma once

#include <string>

#include "report/album.hpp"

// Each is empty if the result has nothing of the kind.
namespace mixel::report {

/// The structures on slices, and their volumes with left beside right.
std::string structures_section(const Album& album);

/// Axial slices through the bulk of the lesions, on the channel that shows them best.
std::string lesions_section(const Album& album);

}  // namespace mixel::report
