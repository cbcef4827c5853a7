#pragma once

#include "stages/cortex/feet.hpp"
#include "stages/name/structures.hpp"

namespace mixel::stages {

/// The cortex as the later steps read it: RibbonVoxels and Feet on the box.
struct Cortex {
  DeviceImage ribbon;
  DeviceImage feet;
};

/// Deals the cortex out to parcels anew, by a vote among the voxels of one bank of a sulcus. What stands on a
/// nucleus rather than on white matter goes to the region `unparcelled`, unless that is 0. It rewrites the
/// parcels and the words of `named`, and gives it the cortex's totals.
void vote_parcels(Queue& queue, const CortexBox& box, const Cortex& cortex, const DeviceImage& vote,
                  int unparcelled, Named& named);

/// The first region of cortex that has no parcel of its own, or 0.
int unparcelled_region(const atlas::Regions& regions);

}  // namespace mixel::stages
