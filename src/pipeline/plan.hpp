#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mixel/pipeline.hpp"
#include "stages/find/mask.hpp"

namespace mixel::pipeline {

/// Why the atlas cannot be used.
struct Objection {
  std::string cause;
  /// Otherwise it may well be a human brain, such as an infant's or a slab of one.
  bool is_no_brain = false;
};

/// How one subject is analysed. It is decided once the networks have seen the first image.
struct Plan {
  /// `sighting` is null if the networks saw no brain, or were not run.
  Plan(const Input& given, const PipelineOptions& options, const stages::Survey& surveyed,
       const stages::Sighting* sighting);

  /// The fit may still prove these two decisions wrong.
  void give_up_atlas(const Objection& objection);
  void recognise(Contrast seen, const PipelineOptions& options);

  bool uses_atlas = false;
  /// Unset where the mask is given.
  std::optional<stages::MaskMethod> mask;
  /// The first image's contrast, and whether it shows the head around the brain.
  Contrast contrast = Contrast::t1;
  bool is_head = false;
  /// What the user should hear of these decisions.
  std::vector<Notice> notices;
};

}  // namespace mixel::pipeline
