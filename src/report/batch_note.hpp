#pragma once

#include <filesystem>
#include <string>

#include "mixel/review.hpp"
#include "report/hidden_path.hpp"

// What a batch notes of how it ran each scan, so that the scan can be opened and fitted again.
namespace mixel::report {

/// The scan's file in one of the folders of the batch's state.
std::filesystem::path batch_state_file(const std::filesystem::path& folder, const char* kind,
                                       const std::string& name);

/// Sets the scan's `joint`, and its `images` or its `problem`.
void find_inputs(io::BatchScan& scan, PathFinder& finder);

}  // namespace mixel::report
