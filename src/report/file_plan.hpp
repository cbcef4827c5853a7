#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "report/run.hpp"

namespace mixel::report {

struct PlannedFile {
  /// The part of a result that the file shows.
  enum class Part { tissues, anatomy, lesions };

  std::filesystem::path path;
  std::function<void(io::OutputSet&, const std::filesystem::path&, const Run&)> write;
  Part part = Part::tissues;

  bool is_in(const Result& result) const {
    return part == Part::anatomy ? result.anatomy.has_value()
                                 : part != Part::lesions || result.lesions.has_value();
  }
  /// Whether it takes a share of the threads.
  bool is_large() const { return path.extension() == ".gz" || path.extension() == ".html"; }
};

std::filesystem::path with_prefix(const io::SaveOptions& save, const std::string& ending);

/// All but the statistics and the timeline, which tell how long these took. The slowest come first, so that
/// threads finish together. Throws InputError if `save` asks for what these options cannot give.
std::vector<PlannedFile> plan_files(const io::SaveOptions& save, const PipelineOptions& options,
                                    const io::InputCounts& counts);

}  // namespace mixel::report
