#pragma once

#include <string>
#include <vector>

#include "mixel/io/series.hpp"

namespace mixel::io {

/// Its line in a list: "2: series 5, t1_se, 256x256x30 (2D, where another is 3D)".
std::string listed_series(const Series& series, const std::string& reason);

/// Throws InputError, with the cause and the list to choose from. `reasons` are from reasons_against().
[[noreturn]] void refuse_to_choose(const std::vector<Series>& list, const std::string& cause,
                                   const std::vector<std::string>& reasons = {});

}  // namespace mixel::io
