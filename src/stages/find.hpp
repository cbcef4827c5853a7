#pragma once

#include <optional>
#include <string>

#include "stages/contrast.hpp"
#include "stages/labelling.hpp"
#include "stages/survey.hpp"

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
  Labelling labelling;
  TissueLevels levels;
  Surroundings surroundings = Surroundings::nothing;
  /// The cavity of the skull, as far as the image shows it.
  double cavity_ml = 0;
};

/// False for an image that is too thin or too small to show a brain, or that is blank.
bool may_show_brain(const ImageView& image);

/// For an image that may show a brain. Gives nothing if the networks see none.
std::optional<Sighting> find_brain(const ImageView& image, const Survey& surveyed, network::Work& work,
                                   const support::Workers& workers);

/// Why the atlas cannot be placed on that brain; nothing if it can.
std::optional<std::string> objection_to(const Sighting& sighting);

}  // namespace mixel::stages
