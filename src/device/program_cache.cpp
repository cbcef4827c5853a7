#include "device/program_cache.hpp"

#include <fstream>
#include <functional>
#include <sstream>

#include "support/replace_file.hpp"

// An entry is a line with the format and a checksum, then the log, a NUL, and the binary.
namespace mixel::device {
namespace {

std::string digest(const std::string& text) { return std::to_string(std::hash<std::string>()(text)); }

std::string first_line(const std::string& key, const std::string& body) {
  return "mixel program, format 1, " + digest(key + body);
}

}  // namespace

std::filesystem::path ProgramCache::file_of(const std::string& key) const {
  return folder_ / "programs" / (digest(key) + ".bin");
}

std::optional<CachedProgram> ProgramCache::load(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  std::ifstream file(file_of(key), std::ios::binary);
  std::string line;
  if (!std::getline(file, line)) return std::nullopt;
  std::ostringstream rest;
  rest << file.rdbuf();
  const std::string body = std::move(rest).str();
  if (line != first_line(key, body)) return std::nullopt;

  const std::size_t log_end = body.find('\0');
  return CachedProgram{.log = body.substr(0, log_end), .binary = body.substr(log_end + 1)};
}

void ProgramCache::store(const std::string& key, const CachedProgram& program) const {
  if (folder_.empty()) return;
  const std::string body = program.log.substr(0, program.log.find('\0')) + '\0' + program.binary;
  support::replace_file(file_of(key), first_line(key, body) + '\n' + body);
}

}  // namespace mixel::device
