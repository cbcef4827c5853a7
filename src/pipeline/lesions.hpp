#pragma once

#include <cstdint>
#include <vector>

#include "engine/run.hpp"
#include "mixel/anatomy.hpp"

namespace mixel::pipeline {

/// From the final maps. `first` is painted over if `keep_filled` is set.
Lesions describe_lesions(engine::Run& run, const model::Maps& maps, const ImageView& first, bool keep_filled);

/// For a result whose mask left the given lesions out: they join its last tissue, white matter.
void add_given_lesions(std::vector<std::uint8_t> lesions, Result& result);

}  // namespace mixel::pipeline
