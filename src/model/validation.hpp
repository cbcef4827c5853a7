#pragma once

#include <cstddef>

#include "mixel/image.hpp"
#include "mixel/options.hpp"

namespace mixel::model {

void check_channel_count(std::size_t channels);

/// Throws InputError unless the options are in range and the images suit them and each other.
void check_input(const Input& input, const Options& options);

}  // namespace mixel::model
