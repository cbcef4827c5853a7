#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace mixel::support {

/// The largest text file that is read, in MiB. A list of 100,000 scans with four long paths each is smaller.
inline constexpr std::size_t text_file_limit_mib = 64;
/// The limit for files that hold a few hundred lines at most, such as an atlas's tables.
inline constexpr std::size_t short_file_limit_mib = 1;

/// Returns the bytes of a file or a pipe as they are. Throws an InputError that names the file, with the code
/// "cannot_read", or "text_too_large" if it holds more than the limit.
std::string read_text_file(const std::filesystem::path& path, std::size_t limit_mib = text_file_limit_mib);

}  // namespace mixel::support
