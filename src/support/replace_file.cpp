#include "support/replace_file.hpp"

#include <fstream>
#include <random>
#include <string>

namespace mixel::support {

bool replace_file(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  std::filesystem::path temporary = path;
  temporary.replace_extension(std::to_string(std::random_device()()) + ".part");
  std::ofstream file(temporary, std::ios::binary);
  file << bytes;
  file.close();
  if (file) std::filesystem::rename(temporary, path, error);
  const bool replaced = file && !error;
  std::filesystem::remove(temporary, error);
  return replaced;
}

}  // namespace mixel::support
