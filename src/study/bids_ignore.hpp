#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mixel::study {

/// A data set's .bidsignore, which has the form of a .gitignore.
class BidsIgnore {
 public:
  explicit BidsIgnore(const std::filesystem::path& data_set);

  /// Of a file or folder, by its path within the data set.
  bool covers(const std::filesystem::path& place, bool is_folder = false) const;

 private:
  struct Rule {
    /// A pattern for each part of a path; "**" stands for any number of parts.
    std::vector<std::string> parts;
    bool negated = false;
    bool folders_only = false;
  };

  std::vector<Rule> rules_;
};

}  // namespace mixel::study
