#include "stages/find.hpp"

#include <algorithm>
#include <cmath>

#include "stages/overview.hpp"

namespace mixel::stages {
namespace {

/// A tenth of a small child's brain.
constexpr double least_brain_ml = 100;
/// The cavity of the template's skull.
constexpr double template_cavity_ml = 1950;

// These are volumes beyond the cavity, as shares of the cavity's.

/// A scalp alone is a third, and a rim of 4 mm under a fifth.
constexpr double least_head = 0.25;
/// The network misplaces a clean edge by less than this.
constexpr double least_rim = 0.01;
constexpr double least_halo = 0.03;

Surroundings surroundings_of(const Scan& scan, const Sighting& sighting) {
  constexpr int surely = 230;
  const auto& [csf, gm, wm] = sighting.levels;
  // The scalp is not as bright as a T2's CSF, and ripples are far fainter than any tissue.
  const double faint = 0.2 * std::max(std::abs(gm - scan.background), std::abs(wm - scan.background));
  double cavity = 1;
  double beyond = 0;
  double lit = 0;
  for_each_sample(sighting.labelling, scan.view,
                  [&](const network::Shares& shares, float value, const auto& /*cell*/) {
                    cavity += 1 - shares[network::outside] / double{network::whole_cell};
                    if (shares[network::outside] < surely || !std::isfinite(value)) return;
                    beyond += value != scan.background ? 1 : 0;
                    lit += std::abs(value - scan.background) > faint ? 1 : 0;
                  });
  if (lit > least_head * cavity) return Surroundings::head;
  if (lit > least_rim * cavity) return Surroundings::rim;
  return beyond > least_halo * cavity ? Surroundings::halo : Surroundings::nothing;
}

double cavity_ml(const Labelling& labelling) {
  std::int64_t total = 0;
  for (const network::Shares& shares : labelling.cells)
    total += network::whole_cell - shares[network::outside];
  return static_cast<double>(total) / network::whole_cell * labelling.grid.voxel_ml();
}

}  // namespace

bool may_show_brain(const ImageView& image) {
  if (std::ranges::min(image.grid.size) < 2 ||
      image.grid.voxel_ml() * static_cast<double>(image.grid.voxels()) < least_brain_ml)
    return false;
  const image::Limits limits = limits_of(image);
  return limits.high > limits.low;
}

std::optional<Sighting> find_brain(const ImageView& image, const Survey& surveyed, network::Work& work,
                                   const support::Workers& workers) {
  const Scan scan(image, surveyed.background, workers);
  std::optional<Pose> pose = locate(scan.cells, work);
  if (!pose) return std::nullopt;
  Sighting sighting{std::move(*pose)};
  sighting.labelling = label(scan, sighting.pose, work, workers);
  workers.side_by_side({[&] { sighting.levels = tissue_levels(sighting.labelling, image); },
                        [&] { sighting.cavity_ml = cavity_ml(sighting.labelling); }});
  if (sighting.cavity_ml < least_brain_ml) return std::nullopt;
  sighting.surroundings = surroundings_of(scan, sighting);
  return sighting;
}

std::optional<std::string> objection_to(const Sighting& sighting) {
  // From a child of one year to a third more than the largest adult.
  const double scale = sighting.pose.scale();
  if (scale < 0.66 || scale > 1.14)
    return "it is too " + std::string(scale < 1 ? "small" : "large") +
           " for a human brain, or its voxel size is wrong";
  if (sighting.cavity_ml < 0.25 * template_cavity_ml * std::pow(scale, 3))
    return "the image shows too little of a head";
  return std::nullopt;
}

}  // namespace mixel::stages
