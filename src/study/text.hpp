#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/text.hpp"

namespace mixel::study {

using support::count_of;
using support::in_quotes;
using support::lower_case;

bool is_utf8(const std::string& text);

/// 16 hexadecimal digits, the same on every machine.
std::string digest(std::string_view text);

/// Empty if the file cannot be read.
std::string file_text(const std::filesystem::path& file);

}  // namespace mixel::study
