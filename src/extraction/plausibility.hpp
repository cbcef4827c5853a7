#pragma once

#include <string>
#include <vector>

#include "extraction/flat_head.hpp"

namespace mixel::extraction {

/// Warnings about a mask, made of `tissue`, that does not look like a whole brain.
std::vector<std::string> doubts_about(const FlatHead& head, const Region& tissue, const Region& mask);

}  // namespace mixel::extraction
