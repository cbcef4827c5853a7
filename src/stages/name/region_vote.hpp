#pragma once

#include "atlas/atlas.hpp"
#include "stages/kernels.hpp"

namespace mixel::stages {

/// The atlas's regions and the network's classes are matched by FreeSurfer's codes, so a region that only the
/// atlas knows keeps its territory.
shared::Vote vote_for(const Atlas& atlas);

}  // namespace mixel::stages
