#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "report/json.hpp"

// Folders are often named after patients, and a batch's outputs get passed on. So the batch keeps only a
// checksum of each name in an input's path. That is enough to find the input again where it still lies.
namespace mixel::report {

/// The way to `path` from the folder `origin` and from the root, and its size if it is a file.
Json hidden_path(const std::filesystem::path& path, const std::filesystem::path& origin);

/// Follows what hidden_path() gave. It lists each folder once, however many paths lead through it.
class PathFinder {
 public:
  explicit PathFinder(const std::filesystem::path& origin);

  /// The way from the origin comes first, so that a study may be moved together with its results. It is
  /// unset if neither way leads to anything, or only to a file of another size.
  std::optional<std::filesystem::path> find(const Json& hidden);

 private:
  using Names = std::map<std::string, std::filesystem::path>;

  std::optional<std::filesystem::path> follow(std::filesystem::path from, const Json& steps);
  const Names& names_in(const std::filesystem::path& folder);

  std::filesystem::path origin_;
  std::map<std::filesystem::path, Names> listings_;
  /// Stands in for folders that cannot be listed, as /home often cannot on a cluster.
  Names likely_names_;
};

}  // namespace mixel::report
