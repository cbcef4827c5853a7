#pragma once

#include <vector>

#include "mixel/result.hpp"
#include "model/layout.hpp"

namespace mixel::model {

/// Reasons to doubt a result. `non_finite_voxels` left the mask because they are NaN or infinite.
std::vector<Notice> warnings_about(const Result& result, const Layout& layout, std::size_t non_finite_voxels);

}  // namespace mixel::model
