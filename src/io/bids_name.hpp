#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace mixel::io {

/// "sub-01_ses-a_run-1_T1w.nii.gz" taken apart.
struct BidsName {
  /// "sub-01", "ses-a", "run-1". The subject comes first.
  std::vector<std::string> entities;
  /// "T1w"
  std::string suffix;

  /// The entity with this key, as in "ses-a"; empty if there is none.
  std::string entity(const std::string& key) const;
};

/// Of any name without its extension.
BidsName split_bids_stem(const std::string& stem);

/// Of a volume file that is named as BIDS names an MR image.
std::optional<BidsName> parse_bids_name(const std::filesystem::path& file);

/// The folder above `sub-01/[ses-a/]anat/`, if the file lies there and is named after that subject.
std::optional<std::filesystem::path> data_set_of(const std::filesystem::path& file);

}  // namespace mixel::io
