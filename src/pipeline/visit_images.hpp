#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "stages/find/contrast.hpp"

namespace mixel::pipeline {

/// What a visit is compared with the others on.
struct VisitImages {
  struct Image {
    Contrast contrast;
    /// As it was acquired, but in the world of the visit's first image.
    DeviceImage scan;
    stages::TissueLevels levels;
    /// The constant value around the brain or the head, if there is one.
    std::optional<double> background;
  };

  bool has(Contrast contrast) const { return std::ranges::count(images, contrast, &Image::contrast) > 0; }
  /// The first of that contrast, which it must have. Without one, the first of all.
  const Image& of(std::optional<Contrast> contrast) const {
    return contrast ? *std::ranges::find(images, *contrast, &Image::contrast) : images.front();
  }

  std::vector<Image> images;
  bool is_head = false;
  /// The labeller's answer to this visit alone.
  DeviceImage labelling;
};

/// The first of those contrasts that every visit has an image of.
inline std::optional<Contrast> shared_contrast(std::span<const VisitImages> visits,
                                               std::initializer_list<Contrast> wanted) {
  for (const Contrast contrast : wanted) {
    if (std::ranges::all_of(visits, [=](const VisitImages& visit) { return visit.has(contrast); }))
      return contrast;
  }
  return std::nullopt;
}

}  // namespace mixel::pipeline
