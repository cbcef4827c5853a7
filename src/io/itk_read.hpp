#pragma once

#include <filesystem>

#include "io/file_names.hpp"
#include "mixel/cancel.hpp"
#include "mixel/io/volume.hpp"

namespace mixel::io {

Volume read_nrrd_or_metaimage(const std::filesystem::path& path, FileKind kind, const CancelToken& cancel);

}  // namespace mixel::io
