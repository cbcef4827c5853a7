#pragma once

// The files that measure_regions() starts from and ends in. Link mixel::io. See docs/regions.md.

#include <filesystem>
#include <string>
#include <vector>

#include "mixel/export.hpp"
#include "mixel/io/output.hpp"
#include "mixel/io/subject.hpp"
#include "mixel/regions.hpp"

namespace mixel::io {

/// As load_result(), for a result whose scan is not at hand. It lies on the grid of its own labels.
MIXEL_API Result load_result_alone(const std::filesystem::path& prefix, const CancelToken& cancel = {});

/// What `mixel regions` makes of one result's maps.
struct RegionReport {
  /// The text of the TSV file, and that of the page which shows each alignment. Neither names a folder.
  std::string table;
  std::string page;
  /// Each message starts with the map's name in the table.
  std::vector<Notice> notices;
};

/// Reads the images of `maps` one by one, and runs measure_regions() on each. A DICOM folder with several
/// series needs a choice. Throws as the two do, and names the map. It makes no previews.
MIXEL_API RegionReport tabulate_maps(Engine& engine, const Result& result, const SubjectFiles& maps,
                                     const RegionOptions& options = {}, const Control& control = {});

/// Writes a table and its page, or changes nothing.
class MIXEL_API RegionWriter {
 public:
  /// Make it before the work. `table` must end in .tsv, and the page has .html in place of that. It throws as
  /// OutputSet does, and InputError if either is one of the maps or a file of a result.
  RegionWriter(const std::filesystem::path& table, const std::filesystem::path& prefix,
               const SubjectFiles& maps, const OutputOptions& options = {});

  /// The table and the page.
  const std::vector<std::filesystem::path>& files() const { return names_; }

  /// Call it once. Throws OutputError or Cancelled.
  void write(const RegionReport& report);

 private:
  std::vector<std::filesystem::path> names_;
  OutputSet files_;
};

}  // namespace mixel::io
