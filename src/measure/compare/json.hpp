#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "measure/compare/comparison.hpp"

namespace mixel::compare {

inline constexpr const char* json_file_name = "compare.json";

/// The content of compare.json.
std::string comparison_json(const Comparison& comparison);

/// Reads compare.json files, or the folders that hold them, and joins their runs; one that comes twice counts
/// once. Throws InputError if one cannot be read, or if they differ in input or options. Its message
/// puts `dashes` before an option's name.
Comparison merge_comparisons(const std::vector<std::filesystem::path>& paths, const std::string& dashes = "");

}  // namespace mixel::compare
