#pragma once

#include <array>
#include <cstdint>

#include "../../cl_kernels/network/parameters.h"

namespace mixel::network {

#include "../../cl_kernels/network/classes.h"

/// Each class's share of one cell, where a whole cell is `whole_cell`.
using Shares = std::array<std::uint8_t, SHARE_BYTES>;
inline constexpr int whole_cell = WHOLE_CELL;

/// The locator's answer for one cell: the logit of lying in the cavity of the skull, then the MNI coordinates
/// |x|, y and z, and then spares.
using Whereabouts = std::array<float, CHANNEL_BLOCK>;

}  // namespace mixel::network
