#pragma once

#include "mixel/change.hpp"
#include "stages/change/volumes.hpp"

namespace mixel::stages {

/// Adds the lobes and the parcels to each visit's volumes, and the thickness if it was asked for. The visits
/// must have all else. It does nothing unless their results have the parcels.
///
/// The field between the visits is too smooth to see one region thin. So these figures come from the visits'
/// own segmentations, and only the cortex's total from the field.
void add_cortex_changes(Change& change, Likeness likeness, const support::Workers& workers);

}  // namespace mixel::stages
