#pragma once

#include <gmock/gmock.h>

#include "made_up/scan.hpp"
#include "mixel/engine.hpp"

namespace mixel::testing {

/// The template is a mean of many brains, and as blurred as a poor scan, so its tissues are made pure.
inline ScanOptions sharp_scan() {
  return {.voxel_mm = 2.5, .alter = [](const image::Point& /*place*/, Matter& matter) {
            int largest = 0;
            matter.maxCoeff(&largest);
            matter = Matter::Zero();
            matter[largest] = 1;
          }};
}

inline const MadeUpScan& good_scan() {
  static const MadeUpScan scan = make_scan(sharp_scan());
  return scan;
}

inline Result analysed(const Input& input, const PipelineOptions& options = {}) {
  static Engine engine;
  return engine.analyse(input, options);
}

inline std::vector<std::string> codes_in(const std::vector<Notice>& notices) {
  std::vector<std::string> codes;
  codes.reserve(notices.size());
  for (const Notice& notice : notices) codes.push_back(notice.code);
  return codes;
}

}  // namespace mixel::testing
