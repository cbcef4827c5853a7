#pragma once

#include <string>
#include <vector>

#include "mixel/save.hpp"
#include "support/contrast_name.hpp"

namespace mixel::report {

/// All that is known of one finished segmentation.
struct Run {
  /// Its channels all lie on the result's grid.
  const Input& input;
  const io::Geometry& geometry;
  /// With the contrast that was found.
  const Options& options;
  const Result& result;
  const io::SaveOptions& save;
  const io::RunRecord& record;
  /// Null for a result of Engine::segment.
  const PipelineOptions* pipeline = nullptr;
};

/// Those of reading and masking, then the engine's.
std::vector<std::string> all_warnings(const Run& run);

double brain_volume_ml(const Result& result);

/// Between each class and the next, in the first channel: the gap of their means over the noise.
std::vector<double> contrast_to_noise(const Result& result);

using support::contrast_name;

}  // namespace mixel::report
