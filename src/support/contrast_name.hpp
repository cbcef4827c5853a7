#pragma once

#include <array>
#include <cstddef>

#include "mixel/options.hpp"

namespace mixel::support {

/// In the order of Contrast.
inline constexpr std::array contrast_names{"t1", "t2", "pd", "flair"};

inline const char* contrast_name(Contrast contrast) {
  return contrast_names.at(static_cast<std::size_t>(contrast));
}

/// What BIDS calls such an image.
inline const char* bids_suffix(Contrast contrast) {
  return std::array{"T1w", "T2w", "PDw", "FLAIR"}.at(static_cast<std::size_t>(contrast));
}

}  // namespace mixel::support
