#pragma once

#include "mixel/change.hpp"
#include "stages/change/difference.hpp"

namespace mixel::stages {

/// The lesion tissue that came or went between two visits, from the difference of their registered images.
LesionChanges lesion_changes(const RegisteredPair& pair, const Result& earlier, const Result& later,
                             const support::Workers& workers);

}  // namespace mixel::stages
