#pragma once

#include <string>
#include <vector>

#include "mixel/save.hpp"

namespace mixel::report {

/// All that is known of one finished segmentation.
struct Run {
  const Input& input;
  const io::Geometry& geometry;
  const Options& options;
  const Result& result;
  const io::SaveOptions& save;
  const io::RunRecord& record;
};

/// Those of reading and masking, then the engine's.
std::vector<std::string> all_warnings(const Run& run);

double brain_volume_ml(const Result& result);

/// Between each class and the next, in the first channel: the gap of their means over the noise.
std::vector<double> contrast_to_noise(const Result& result);

/// As on the command line: "t1".
const char* contrast_name(Contrast contrast);

}  // namespace mixel::report
