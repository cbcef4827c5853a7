#pragma once

#include "atlas/atlas.hpp"
#include "mixel/anatomy.hpp"
#include "model/voxel_work.hpp"
#include "stages/labelling.hpp"

namespace mixel::pipeline {

/// Deals each voxel's components out to structures. A nucleus or a lesion is its own; the rest of a tissue
/// goes to the region that the atlas and the network vote for. The label is the largest share of the voxel's
/// main tissue. `places` are from sample_atlas(), and `labels` is a map of zeros.
Anatomy name_structures(const Atlas& atlas, const model::Packed<std::int32_t>& places,
                        const stages::Labelling& labelling, const model::Layout& layout,
                        const model::Maps& maps, std::vector<std::uint8_t> labels, bool keep_parcels,
                        const support::Workers& workers);

}  // namespace mixel::pipeline
