#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "report/run.hpp"

namespace mixel::report {

struct PlannedFile {
  /// The part of a result that the file shows.
  enum class Part { tissues, anatomy, thickness, lesions, lesion_parts, unexplained };

  std::filesystem::path path;
  std::function<void(io::OutputSet&, const std::filesystem::path&, const Run&)> write;
  Part part = Part::tissues;

  bool is_in(const Result& result) const {
    if (part == Part::anatomy) return result.anatomy.has_value();
    if (part == Part::thickness) return result.anatomy && result.anatomy->thickness;
    if (part == Part::lesions) return result.lesions.has_value();
    if (part == Part::lesion_parts)
      return result.lesions && result.lesions->parts.size() == result.lesions->count;
    return part != Part::unexplained || result.unexplained.has_value();
  }
  /// Whether it takes a share of the threads.
  bool is_large() const { return path.extension() == ".gz" || path.extension() == ".html"; }
};

inline constexpr const char* statistics_ending = "stats.json";

std::filesystem::path with_prefix(const std::filesystem::path& prefix, const std::string& ending);

/// The name of a standard space as it stands in a file's name, where BIDS allows only letters, digits and
/// '+'.
std::string space_label(std::string space);

/// All but the statistics and the timeline, which tell how long these took. The slowest come first, so that
/// threads finish together. Throws InputError if `save` asks for what these options cannot give.
std::vector<PlannedFile> plan_files(const io::SaveOptions& save, const PipelineOptions& options,
                                    const io::InputCounts& counts);

/// What follows "PREFIX_" in the name of every file that a plan can hold, and of the statistics. An output
/// that is added to the plan is listed here by itself.
std::set<std::string> all_endings(const std::set<std::string>& spaces);

}  // namespace mixel::report
