#pragma once

#include <optional>
#include <vector>

#include "mixel/change.hpp"
#include "pipeline/context.hpp"
#include "stages/change/midway.hpp"

namespace mixel::pipeline {

/// What is kept of a visit's analysis to compare it with the others.
struct FittedVisit {
  /// One for each channel: its image as it was acquired, in the world of the first, and its tissues'
  /// intensities.
  std::vector<DeviceImage> images;
  std::vector<stages::TissueLevels> levels;
  /// Of each image that is stripped: the value around the brain.
  std::vector<std::optional<double>> backgrounds;
  bool is_head = false;
  /// The labeller's answer to this visit alone.
  DeviceImage labelling;
  /// On the midway cells: 0 in CSF, 1 in GM and 2 in WM.
  DeviceImage tissues;
};

/// Registers the visits to each other, and adds all that follows to a Change that has their results.
void compare_visits(const std::vector<FittedVisit>& visits, const stages::Midway& midway, bool with_lesions,
                    const Context& context, Change& change);

}  // namespace mixel::pipeline
