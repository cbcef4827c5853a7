#pragma once

#include <optional>

#include "mixel/image.hpp"

namespace mixel::stages {

enum class Subject {
  /// Nothing suggests that anything but brain is left.
  stripped,
  /// A scalp over a skull.
  head,
  /// Something in the noise of the air, with no scalp to be seen.
  unmasked,
  /// More than a brain, with no scalp to be seen and no noisy air.
  large
};

/// What a few hundred lines through an image show.
struct Survey {
  Subject subject = Subject::stripped;
  /// The finite value that fills the background, if one does.
  std::optional<double> background;
};

/// The cheap test that keeps a stripped image away from the network. Throws InputError for what is no image.
Survey survey(const ImageView& image);

}  // namespace mixel::stages
