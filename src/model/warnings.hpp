#pragma once

#include <vector>

#include "mixel/result.hpp"
#include "model/layout.hpp"

namespace mixel::model {

/// Reasons to doubt a result.
std::vector<Notice> warnings_about(const Result& result, const Layout& layout);

}  // namespace mixel::model
