#pragma once

#include <optional>

#include "mixel/image.hpp"

namespace mixel::extraction {

enum class Subject {
  /// Nothing suggests that anything but brain is left.
  stripped,
  /// A scalp over a skull.
  head,
  /// Something in the noise of the air, with no scalp to be seen.
  unmasked
};

/// What a few hundred lines through an image show.
struct Survey {
  Subject subject = Subject::stripped;
  /// The finite value that fills the background, if one does.
  std::optional<double> background;
  /// The intensities of no signal and of bright tissue; measured unless the subject is stripped.
  float air = 0;
  float bright = 1;
};

Survey survey(const ImageView& image);

}  // namespace mixel::extraction
