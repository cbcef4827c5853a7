#pragma once

#include <filesystem>
#include <string>

#include "mixel/io/subject.hpp"

namespace mixel::view {

struct Launch {
  /// No images for an empty window.
  io::SubjectFiles files;
  /// A saved result to show, or empty.
  std::filesystem::path result;
  std::string device;
  /// Print the longest stall of the event loop after each run, and the time that each preview took.
  bool report_stalls = false;
};

/// Shows the window until the user closes it. Throws InputError if there is no display.
int run_application(const Launch& launch);

}  // namespace mixel::view
