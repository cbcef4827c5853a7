#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mixel/change.hpp"
#include "report/json.hpp"

// The figures of a Change, as they are saved.
namespace mixel::report {

inline constexpr int change_format = 1;
/// These follow a visit's prefix.
inline constexpr const char* midway_ending = "_space-midway_anat.nii.gz";
inline constexpr const char* lesion_change_ending = "_desc-lesionchange_dseg.nii.gz";
inline constexpr const char* lesion_kinds_ending = "_desc-lesionchange_dseg.tsv";

/// For code that serves both kinds of part.
inline double size_of(const VolumeChange& part) { return part.volume_ml; }
inline double size_of(const ThicknessChange& part) { return part.thickness_mm; }

/// `prefixes` is empty, or leads from the file's folder to each visit's files.
Json change_json(const Change& change, const std::vector<std::string>& prefixes);
/// The figures of one of its `visits`. Throws Json::exception if it is not what change_json() gives.
Visit visit_from(const Json& stored);

/// A row for each visit and part. With thickness, further columns hold that.
std::string change_table(const Change& change);
/// BIDS's look-up table of the kinds, with their totals.
std::string lesion_kinds_table(const LesionChanges& lesions);

}  // namespace mixel::report
