#pragma once

#include <cstdint>
#include <vector>

#include "mixel/image.hpp"
#include "support/workers.hpp"

// What a stripped image may hold besides the brain.
namespace mixel::pipeline {

struct Edge {
  /// The median intensity of the tissue.
  float tissue = 0;
  /// Whether it fades or ripples into the background, as resampling after stripping leaves it.
  bool faded = false;
  /// Whether the ripples reach the faces of the image. Unlike the noise of air, they go below 0.
  bool rippled = false;
  /// Whether a dark layer lies under it, as bone does.
  bool dark_layer = false;
};

/// From a few hundred lines through an image whose background is 0.
Edge edge_of(const ImageView& image);

/// 1 but for the background and the faint voxels outside the brain.
std::vector<std::uint8_t> without_halo(const ImageView& image, const Edge& edge,
                                       const support::Workers& workers);

/// For an image that passes for a whole head: whether its air is only ripples around a stripped brain.
bool is_stripped_under_ripples(const ImageView& image, const support::Workers& workers);

/// Whether `mask` has enough outside `brain` that would pass for tissue. A wide margin of CSF does no harm.
bool holds_rim(const ImageView& image, const Edge& edge, const std::vector<std::uint8_t>& mask,
               const std::vector<std::uint8_t>& brain);

}  // namespace mixel::pipeline
