#pragma once

#include <string>
#include <vector>

#include "mixel/io/series.hpp"

namespace mixel::io {

/// Throws InputError, with the cause and the list to choose from.
[[noreturn]] void refuse_to_choose(const std::vector<Series>& list, const std::string& cause);

}  // namespace mixel::io
