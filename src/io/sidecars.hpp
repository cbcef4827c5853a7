#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "mixel/io/series.hpp"

namespace mixel::io {

/// How a volume file was made, by its BIDS name and the JSON files beside it and, in a BIDS data set, above
/// it. A JSON file that is damaged or too large is left out, and adds to `warnings`.
Acquisition acquisition_in_sidecars(const std::filesystem::path& image, std::vector<std::string>& warnings);

}  // namespace mixel::io
