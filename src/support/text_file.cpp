#include "support/text_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "mixel/error.hpp"
#include "support/text.hpp"

namespace mixel::support {

std::string read_text_file(const std::filesystem::path& path, std::size_t limit_mib) {
  constexpr std::size_t mib = 1 << 20;
  constexpr std::size_t block_bytes = 1 << 16;
  const auto refusal = [&](const char* code, const std::string& cause) {
    return InputError(code, in_quotes(path) + ' ' + cause + '.');
  };
  if (std::error_code ignored; is_directory(path, ignored))
    throw refusal("cannot_read", "is a folder, not a file");

  // A pipe has no size to ask for, so the limit is checked while reading.
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::string block(block_bytes, '\0');
  while (file) {
    const std::size_t count = file.read(block.data(), block_bytes).gcount();
    if (text.size() + count > limit_mib * mib) {
      throw refusal("text_too_large", "is larger than " + std::to_string(limit_mib) +
                                          " MiB, which is the limit for such a file");
    }
    text.append(block, 0, count);
  }
  if (!file.eof())
    throw refusal("cannot_read", "cannot be opened or read: " + std::generic_category().message(errno));
  return text;
}

}  // namespace mixel::support
