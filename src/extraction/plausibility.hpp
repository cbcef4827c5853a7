#pragma once

#include <vector>

#include "extraction/flat_head.hpp"
#include "mixel/notice.hpp"

namespace mixel::extraction {

/// Warnings about a mask, made of `tissue`, that does not look like a whole brain.
std::vector<Notice> doubts_about(const FlatHead& head, const Region& tissue, const Region& mask);

}  // namespace mixel::extraction
