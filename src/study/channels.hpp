#pragma once

#include "study/cohort.hpp"

namespace mixel::study {

/// Gives each BIDS scan the images of Search::with from its own folder. A scan that still lacks one gets a
/// warning. Throws InputError if all do.
void add_channels(Cohort& cohort, const Search& search);

}  // namespace mixel::study
