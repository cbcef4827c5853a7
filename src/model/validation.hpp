#pragma once

#include <cstddef>
#include <string>

#include "mixel/image.hpp"
#include "mixel/options.hpp"

namespace mixel::model {

void check_channel_count(std::size_t channels);
void check_grid(const Grid& grid);
void check_image(const ImageView& image, const Grid& grid, const std::string& role);

/// Throws InputError unless the options are in range and the images suit them and each other.
void check_input(const Input& input, const Options& options);

}  // namespace mixel::model
