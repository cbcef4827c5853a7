#pragma once

#include <optional>
#include <vector>

#include "engine/timeline.hpp"
#include "pipeline/visit_images.hpp"
#include "stages/change/difference.hpp"
#include "stages/change/midway.hpp"

namespace mixel::pipeline {

/// The stages from the visits' images to what changed between them. It keeps references to its arguments.
class Comparison {
 public:
  /// Registers the visits to each other as far as that needs no fit. Throws InputError for scans of two
  /// people.
  Comparison(Queue& queue, const std::vector<VisitImages>& visits, const stages::Midway& midway,
             bool with_lesions);

  /// Completes a change that has the visits' results. `tissues` has each one's fit on the midway cells: 0 in
  /// CSF, 1 in GM and 2 in WM.
  void finish(const std::vector<DeviceImage>& tissues, engine::Timeline& timeline, Change& change);

 private:
  DeviceImage mean_map(const stages::Weighing& weighing) const;
  registration::Region brain_region() const;
  std::vector<registration::Member> members_of(std::size_t first, std::size_t end,
                                               std::optional<Contrast> contrast,
                                               const std::vector<image::Affine>& to_visits) const;
  std::vector<std::optional<image::Affine>> fit_skulls() const;
  std::optional<stages::RegisteredPair> pair_to_subtract(std::size_t v) const;
  double add_surface(const std::vector<DeviceImage>& tissues);
  double step_at_surface() const;

  Queue& queue_;
  const std::vector<VisitImages>& visits_;
  const stages::Midway& midway_;
  const bool with_lesions_;
  const std::optional<Contrast> contrast_;
  const registration::Region brain_;
  registration::Group group_;
  /// These two have one for each visit.
  std::vector<std::optional<image::Affine>> skulls_;
  std::vector<std::optional<stages::RegisteredPair>> pairs_;
};

}  // namespace mixel::pipeline
