#pragma once

#include <string>

#include "report/run.hpp"

namespace mixel::report {

/// The thickness on views of the hemispheres, or why it is withheld, and tables of the lobes and the regions.
/// It is empty unless the run saves the parcels.
std::string cortex_section(const Run& run);

/// The style that it needs beside that of the slices.
std::string cortex_css();

}  // namespace mixel::report
