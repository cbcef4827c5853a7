#include "mixel/version.hpp"

namespace mixel {

const char* version() { return MIXEL_VERSION; }

}  // namespace mixel
