#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

namespace mixel::view {

struct Launch {
  /// Empty for an empty window.
  std::filesystem::path image;
  std::optional<std::size_t> series;
  std::string device;
  /// Print the longest stall of the event loop after each run.
  bool report_stalls = false;
};

/// Shows the window until the user closes it. Throws InputError if there is no display.
int run_application(const Launch& launch);

}  // namespace mixel::view
