#pragma once

#include "mixel/export.hpp"

namespace mixel {

/// The library's version, as "major.minor.patch".
MIXEL_API const char* version();

}  // namespace mixel
