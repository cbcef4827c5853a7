#pragma once

#include <optional>
#include <string>

#include "stages/find/contrast.hpp"
#include "stages/find/labelling.hpp"
#include "stages/find/survey.hpp"

namespace mixel::stages {

/// What an image shows beyond the cavity of the skull.
enum class Surroundings {
  /// It was stripped cleanly.
  nothing,
  /// Its edge fades or ripples into the background, as after resampling.
  halo,
  /// It was stripped loosely, and has dura, bone or neck left on.
  rim,
  head
};

/// What the two networks see in one image.
struct Sighting {
  Pose pose;
  /// The scan's network_overview().
  image::Volume overview;
  DeviceImage labelling;
  CellSummaries summaries;
  TissueLevels levels;
  Surroundings surroundings = Surroundings::nothing;
  /// The cavity of the skull, as far as the image shows it.
  double cavity_ml = 0;
  /// From stages::bright_dura().
  double bright_dura = 0;
};

/// Whether the image is thick enough and large enough to show a brain, and is not blank.
bool may_show_brain(const Scan& scan);

/// What the locator sees in one image.
struct Located {
  Pose pose;
  /// The scan's network_overview(), and the host's copy of it.
  DeviceImage cells;
  image::Volume overview;
};

/// The two steps of find_brain(), between which the labeller runs. Each gives nothing if it sees no brain.
std::optional<Located> locate_brain(Queue& queue, const Scan& scan);
std::optional<Sighting> sighting_of(Queue& queue, const Scan& scan, Located located, DeviceImage labelling);

/// Runs both networks on an image that may show a brain. Gives nothing if they see none.
std::optional<Sighting> find_brain(Queue& queue, const Scan& scan);

/// The labelling of a further image whose brain lies as the sighting's does.
DeviceImage label_further(Queue& queue, const Sighting& sighting, const Scan& further);

/// The labellings of a FLAIR whose brain lies as the sighting's does. `flair` is null if it is the sighted
/// image.
FlairLabellings label_flair(Queue& queue, const Scan& sighted, const Sighting& sighting, const Scan* flair);

/// Why the atlas cannot be placed on that brain; nothing if it can.
std::optional<std::string> objection_to(const Sighting& sighting);

}  // namespace mixel::stages
