#pragma once

#include <filesystem>

#include "anatomy.hpp"
#include "mixel/io/read.hpp"

namespace mixel::view {

/// The intensities that run from black to white.
struct GreyWindow {
  double level = 0.5;
  double width = 1;
};

struct Scan {
  Scan(const std::filesystem::path& source, const io::ReadOptions& options);

  std::filesystem::path path;
  io::Volume volume;
  Anatomy anatomy;
  /// Covers all but the outliers.
  GreyWindow grey;
};

}  // namespace mixel::view
