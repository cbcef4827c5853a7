#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "measure/compare/comparison.hpp"
#include "mixel/settings.hpp"

namespace mixel::compare {

/// The hash is of values, so it does not depend on a file's name, format or voxel type.
Task describe_task(const std::vector<std::string>& image_names, const Input& input,
                   const io::Settings& settings);

std::string labels_hash(const std::vector<std::uint8_t>& labels);

}  // namespace mixel::compare
