#pragma once

#include "mixel/change.hpp"
#include "registration/group.hpp"

namespace mixel::stages {

/// The lesion tissue that came or went between two visits, from the difference of their registered images.
/// `pair` has those as its members, in images of that contrast, and must be deformed.
LesionChanges lesion_changes(Queue& queue, const registration::Group& pair, Contrast contrast,
                             const Result& earlier, const Result& later);

}  // namespace mixel::stages
