#pragma once

#include <filesystem>
#include <string_view>

namespace mixel::support {

/// Puts the bytes under that name in one step, creating its folders. Tells whether it could.
bool replace_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace mixel::support
