#pragma once

#include <filesystem>
#include <memory>

#include "mixel/atlas.hpp"
#include "mixel/export.hpp"

namespace mixel::io {

/// From a folder that is laid out as docs/anatomy.md says. Throws InputError.
MIXEL_API std::shared_ptr<const Atlas> read_atlas(const std::filesystem::path& folder);

}  // namespace mixel::io
