#pragma once

#include "mixel/settings.hpp"

// For the commands that time Engine::segment, which finds no mask itself.
namespace mixel::cli {

/// With the mask that the settings ask for. It prints the warnings.
io::Subject load_masked_subject(const io::Settings& settings, const CancelToken& cancel);

Options model_options(const io::Settings& settings);

}  // namespace mixel::cli
