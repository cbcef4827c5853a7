#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mixel/pipeline.hpp"
#include "stages/align/subject.hpp"

// What is decided about the cortex.
namespace mixel::pipeline {

inline bool wants_parcels(const PipelineOptions& options) {
  return options.keep_parcels || options.keep_thickness;
}

/// Why those images cannot give the cortex's thickness, or nothing if they can. `contrasts` has one a
/// channel.
std::optional<std::string> objection_to_thickness(const stages::Subject& subject,
                                                  const std::vector<Contrast>& contrasts);

Notice thickness_withheld(const std::string& cause);

}  // namespace mixel::pipeline
