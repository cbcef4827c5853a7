#pragma once

#include "engine/run.hpp"
#include "mixel/anatomy.hpp"
#include "ops/parts.hpp"

namespace mixel::stages {

/// The lesions, and the runs of each of their parts on the result's grid.
struct DescribedLesions {
  Lesions lesions;
  std::vector<ops::Part> parts;
};

/// `shares` is each voxel's share of lesion, in units of model::whole_part. `mask` is a map of zeros.
DescribedLesions describe_lesions(const model::Brain& brain, const model::Packed<std::uint8_t>& shares,
                                  std::vector<std::uint8_t> mask);

/// The voxels of `mask` that are above 0.5 in `given`, with the mask's box.
model::BitMask given_in_mask(Queue& queue, const DeviceImage& given, model::BitMask mask);

/// Packed shares that are whole in the voxels of `lesions`, and else 0. The layout must have strips for them.
DeviceImage shares_of_given(const ops::Strips& strips, const model::BitMask& lesions);

/// The result's lesions were left out of its fit. They join its last tissue, white matter.
void add_lesions_to_white(Result& result);

}  // namespace mixel::stages
