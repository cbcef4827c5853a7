#pragma once

#include <vector>

#include "engine/brain.hpp"
#include "stages/find/sighting.hpp"

// Where an image saw nothing. Tools that pad, reslice, strip or deface an image leave a constant there, which
// would otherwise pass for CSF.
namespace mixel::stages {

/// A scan's voxels as floats, with NaN wherever it is blank.
std::vector<float> seen_by(Queue& queue, const DeviceImage& scan);

/// The value that marks the sighted scan's blank voxels. It is NaN for a head whose CSF is as dark as that.
float blank_value(const Scan& scan, const Sighting& sighting);

/// The blank patches inside the mask of the sighted scan.
std::vector<model::Run> blanks_in(Queue& queue, const model::BitMask& mask, const Scan& scan,
                                  const Sighting& sighting);

/// Takes out of a given mask what stripping has blanked, which would turn real CSF into GM. Returns a note if
/// there is any.
std::vector<Notice> trim_to_stripped(Queue& queue, engine::Selection& given, const Scan& scan,
                                     const Sighting& sighting);

}  // namespace mixel::stages
