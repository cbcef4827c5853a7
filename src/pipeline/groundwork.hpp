#pragma once

#include <optional>
#include <vector>

#include "pipeline/anatomy.hpp"
#include "pipeline/plan.hpp"

namespace mixel::pipeline {

/// What the stages before the final fit have found of one subject. No correction has a say in it, so a refit
/// can begin from a copy. Copies share their images.
struct Groundwork {
  stages::Subject subject;
  stages::Scan scan;
  bool runs_networks = false;
  std::optional<stages::Sighting> sighting = {};
  std::optional<Plan> plan = {};
  std::optional<engine::Selection> selection = {};
  /// The user's mask, before anything was left out of it.
  std::optional<model::BitMask> given_mask = {};
  BrainMask about_mask = {};
  std::optional<Notice> about_lesions = {};
  std::optional<stages::SliceGains> gains = {};
  /// These two have one for each channel, once the labeller has told them.
  std::vector<Contrast> contrasts = {};
  std::vector<stages::TissueLevels> levels = {};
  std::vector<model::Run> unexplained = {};
  stages::Gathered classes = {};
  std::optional<FoundLesions> lesions = {};
  Registered registered = {};
};

/// What a refit begins from.
struct Kept {
  Groundwork work;
  /// The last fit. Corrections have a say in it only through the mask, so it serves all that turn the same
  /// voxels of the groundwork's mask over.
  std::optional<Converged> fit = {};
  std::vector<model::Run> turned = {};
};

}  // namespace mixel::pipeline
