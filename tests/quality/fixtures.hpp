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

inline const MadeUpScan& good_head() {
  static const MadeUpScan scan = [] {
    ScanOptions options = sharp_scan();
    options.whole_head = true;
    return make_scan(options);
  }();
  return scan;
}

/// `change(value, place)` gives each voxel that shows anything its new value.
template <class Change>
MadeUpScan spoilt(Change change, MadeUpScan scan = good_scan()) {
  image::for_each_voxel(scan.grid, [&](std::size_t i, const image::Vector& place) {
    if (scan.image[i] != 0) scan.image[i] = static_cast<float>(change(scan.image[i], place));
  });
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

inline std::vector<std::string> reasons_of(const Result& result) {
  return codes_in(result.quality.value().reasons);
}

/// Matches a result whose first reason has that code, and those words in its message.
inline auto blames(const std::string& code, const std::string& words = "") {
  const auto first = [](const Result& result) {
    const std::vector<Notice>& reasons = result.quality.value().reasons;
    return reasons.empty() ? "nothing" : reasons[0].code + ": " + reasons[0].message;
  };
  using namespace ::testing;
  return ResultOf("first reason", first, AllOf(StartsWith(code + ':'), HasSubstr(words)));
}

inline double parenchyma_ml(const Result& result) {
  return result.classes.at(1).volume_ml + result.classes.at(2).volume_ml;
}

}  // namespace mixel::testing
