#pragma once

#include <memory>

#include "atlas/atlas.hpp"
#include "mixel/result.hpp"
#include "registration/deformation.hpp"

namespace mixel::pipeline {

/// From the result's fractions.
StandardSpace standard_space(const Atlas& atlas,
                             const std::shared_ptr<const registration::Deformation>& deformation,
                             const Result& result, const support::Workers& workers);

}  // namespace mixel::pipeline
