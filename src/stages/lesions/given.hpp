#pragma once

#include <optional>
#include <vector>

#include "compute/queue.hpp"
#include "mixel/notice.hpp"
#include "model/bit_mask.hpp"

namespace mixel::stages {

/// A warning if the user's lesion mask seems to belong to another image: it lies beside the brain, or on what
/// none of the labellings takes for a lesion or a mass. Without a labelling, only its place is checked.
std::optional<Notice> doubt_given_lesions(Queue& queue, const DeviceImage& given, const model::BitMask& brain,
                                          const std::vector<DeviceImage>& labellings);

}  // namespace mixel::stages
