#pragma once

// The series in DICOM files, and which of them to segment. Link mixel::io. See docs/formats.md.

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mixel/cancel.hpp"
#include "mixel/export.hpp"
#include "mixel/options.hpp"

namespace mixel::io {

/// How a series was made, in the units and spellings of dcm2niix's sidecar. What is not known is empty or 0.
/// It has no name, ID or date.
struct Acquisition {
  int series_number = 0;
  std::string series_description;
  std::string manufacturer;
  std::string model;
  double field_strength_t = 0;
  double echo_time_s = 0;
  double repetition_time_s = 0;
  double inversion_time_s = 0;
  /// Whether its tags or its name say that it was made after a contrast agent was given.
  bool contrast_agent = false;
  /// A checksum of the scanner's serial number, which tells two scanners of one model apart.
  std::uint64_t scanner = 0;
};

/// One stack of DICOM slices. Echoes and image types that share a series UID are separate stacks.
struct Series {
  /// Its place in the list, from 1.
  std::size_t index = 0;
  /// The scanner's series number.
  int number = 0;
  /// Free text from the files, in UTF-8, and what tells it from other stacks of its series.
  std::string description;
  std::array<std::size_t, 3> size{};

  Acquisition acquisition;
  /// Why it is no anatomical MR volume, such as "a localiser"; empty if it may be one.
  std::string objection;
  /// As far as its description and timing tell.
  std::optional<Contrast> contrast;
  bool three_dimensional = false;
  /// Worked out from another series, as a reformat is.
  bool derived = false;

  /// Checksums that are equal for the same stack, study and patient. The last two are 0 if unknown.
  std::uint64_t stack = 0;
  std::uint64_t study = 0;
  std::uint64_t patient = 0;
  /// The study's date, in days since 1970. Keep it out of outputs.
  std::optional<int> day;
  /// Those that hold its slices, and any damaged ones beside them. Strings, which take less room than paths.
  std::vector<std::string> files;
  /// Each folder that holds every slice. There are several if it was copied, and none if it is spread out.
  std::vector<std::filesystem::path> whole_in;

  /// Why it is only a second choice, such as "a slab of 40 mm"; empty if nothing speaks against it.
  std::string drawback;
  /// Whether it was resliced from another series. Not every derived series is: MP2RAGE's UNI is not.
  bool reformatted = false;
  /// The distance between its slices; 0 if unknown.
  double slice_spacing_mm = 0;
  /// How many corrections the scanner applied, such as for distortion. It may also keep a copy without them.
  int corrections = 0;
  /// Only in Volume::series(): each other series of the folder, and why it was not chosen.
  std::vector<std::string> passed_over;
};

struct SeriesSurvey {
  /// By series number.
  std::vector<Series> series;
  /// Files that begin like DICOM but are damaged, and those that cannot be opened.
  std::vector<std::filesystem::path> unreadable;
};

/// Sorts files, given in order, into series by their tags, on at most `threads` threads (0: one a core).
/// Files that are not DICOM images are passed over. Throws InputError or Cancelled.
MIXEL_API SeriesSurvey survey_series(const std::vector<std::string>& files, unsigned threads = 0,
                                     const CancelToken& cancel = {});

/// The image series in a folder and its subfolders, by series number. Throws InputError or Cancelled.
MIXEL_API std::vector<Series> list_series(const std::filesystem::path& folder,
                                          const CancelToken& cancel = {});

/// Which series to take. With nothing set, it is the one plausible anatomical series.
struct SeriesChoice {
  /// Its Series::index, its number, or a pattern with * and ? for its description.
  std::optional<std::size_t> index;
  std::optional<int> number;
  std::optional<std::string> name;
  /// One that a survey found. Only its files are then read.
  std::shared_ptr<const Series> surveyed;

  bool is_open() const { return !index && !number && !name && !surveyed; }
};

/// "2", "number:301" or "name:*mprage*". Throws InputError with the code "bad_value".
MIXEL_API SeriesChoice parse_series_choice(const std::string& text);

/// For each series in `list`, why another is preferred to it; empty for the best, of which there may be
/// several. docs/formats.md gives the order of preference.
MIXEL_API std::vector<std::string> reasons_against(const std::vector<Series>& list,
                                                   const SeriesChoice& choice,
                                                   Contrast contrast = Contrast::t1);

/// The place in `list` of the one series with no reason against it. If there is not exactly one, it throws
/// InputError with the code "choose_series", which lists them all.
MIXEL_API std::size_t choose_series(const std::vector<Series>& list, const SeriesChoice& choice,
                                    Contrast contrast = Contrast::t1);

}  // namespace mixel::io
