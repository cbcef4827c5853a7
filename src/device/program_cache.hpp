#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace mixel::device {

/// What is kept of a build.
struct CachedProgram {
  std::string log;
  /// Empty where the driver's own cache does as well; the entry then only says that the build is not cold.
  std::string binary;
};

/// Built programs on disk. An entry that is damaged counts as absent, and one that cannot be written is lost.
class ProgramCache {
 public:
  /// An empty `folder` keeps nothing.
  explicit ProgramCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// `key` holds all that the build depends on.
  std::optional<CachedProgram> load(const std::string& key) const;
  void store(const std::string& key, const CachedProgram& program) const;

 private:
  std::filesystem::path file_of(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace mixel::device
