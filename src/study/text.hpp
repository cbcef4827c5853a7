#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "mixel/error.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace mixel::study {

using support::count_of;
using support::in_quotes;
using support::lower_case;

bool is_utf8(const std::string& text);

/// Unicode's two spellings of accents, NFC and NFD. Text that is not UTF-8 stays as it is.
std::string composed(const std::string& text);
std::string decomposed(const std::string& text);
/// Equal for texts that look the same in the table.
std::string as_shown(const std::string& text);

/// 16 hexadecimal digits, the same on every machine.
std::string digest(std::string_view text);

/// The limit for a .bidsignore, a record, statistics and other files that hold a few KiB.
inline constexpr std::size_t small_file_limit_mib = 4;

inline bool is_too_large(const InputError& error) {
  return std::string_view(error.code()) == "text_too_large";
}

/// Empty if the file cannot be read. Throws InputError if it is larger than the limit.
std::string file_text(const std::filesystem::path& file, std::size_t limit_mib = small_file_limit_mib);

/// Without blanks, byte order marks and `padding` at its ends.
std::string_view trimmed(std::string_view text, std::string_view padding = "");

/// They may end as on any system.
std::vector<std::string> lines_of(const std::string& text);

}  // namespace mixel::study
