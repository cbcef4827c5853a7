#pragma once

#include <cstdint>
#include <vector>

#include "engine/run.hpp"
#include "mixel/anatomy.hpp"

namespace mixel::pipeline {

/// `mask` is a map of zeros.
Lesions describe_lesions(const model::Brain& brain, const model::Maps& maps, std::vector<std::uint8_t> mask,
                         const support::Workers& workers);

/// For a result whose mask left the given lesions out: they join its last tissue, white matter.
void add_given_lesions(std::vector<std::uint8_t> lesions, Result& result);

}  // namespace mixel::pipeline
