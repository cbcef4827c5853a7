#pragma once

#include <optional>

#include "mixel/image.hpp"

namespace mixel::stages {

enum class Shows {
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
  Shows subject = Shows::stripped;
  /// The finite value that fills the background, if one does.
  std::optional<double> background;
};

/// Throws InputError for what is no image.
void check_image_to_survey(const ImageView& image);

/// The cheap test that keeps a stripped image away from the networks. It checks the image first.
Survey survey(const ImageView& image);

}  // namespace mixel::stages
