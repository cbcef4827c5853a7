#pragma once

#include <optional>
#include <string>

#include "mixel/pipeline.hpp"
#include "model/em.hpp"
#include "stages/align/subject.hpp"

// What is decided about the cortex.
namespace mixel::pipeline {

inline bool wants_parcels(const PipelineOptions& options) {
  return options.keep_parcels || options.keep_thickness;
}

/// Why those images cannot give the cortex's thickness, or nothing if they can. `t1` is the first T1's
/// channel.
std::optional<std::string> objection_to_thickness(const stages::Subject& subject, std::optional<int> t1,
                                                  const model::EmOutcome& fit);

Notice thickness_withheld(const std::string& cause);

}  // namespace mixel::pipeline
