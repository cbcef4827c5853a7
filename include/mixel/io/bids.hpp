#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mixel/export.hpp"
#include "mixel/io/series.hpp"

namespace mixel::io {

/// "sub-01_ses-a_run-1_T1w.nii.gz" taken apart.
struct MIXEL_API BidsName {
  /// "sub-01", "ses-a", "run-1". The subject comes first.
  std::vector<std::string> entities;
  /// "T1w"
  std::string suffix;

  /// The entity with this key, as in "ses-a"; empty if there is none.
  std::string entity(const std::string& key) const;
};

/// Of any name without its extension.
MIXEL_API BidsName split_bids_stem(const std::string& stem);

/// Of a volume file that is named as BIDS names an MR image.
MIXEL_API std::optional<BidsName> parse_bids_name(const std::filesystem::path& file);

/// The folder above `sub-01/[ses-a/]anat/`, if the file lies there and is named after that subject.
MIXEL_API std::optional<std::filesystem::path> data_set_of(const std::filesystem::path& file);

/// How a volume file was made, by its BIDS name and the JSON files beside it and, in a BIDS data set, above
/// it. A JSON file that is damaged or too large is left out, and adds to `warnings`.
MIXEL_API Acquisition acquisition_in_sidecars(const std::filesystem::path& image,
                                              std::vector<std::string>& warnings);

}  // namespace mixel::io
