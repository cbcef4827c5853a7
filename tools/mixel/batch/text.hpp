#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace mixel::cli::batch {

/// Of ASCII letters.
std::string lower_case(std::string text);

bool is_utf8(const std::string& text);

/// 16 hexadecimal digits, the same on every machine.
std::string digest(std::string_view text);

/// "1 scan", "2 scans"
std::string count_of(std::size_t count, const std::string& noun);

std::string in_quotes(const std::filesystem::path& path);

/// Empty if the file cannot be read.
std::string file_text(const std::filesystem::path& file);

}  // namespace mixel::cli::batch
