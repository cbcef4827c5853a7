#include "stages/lesions/given.hpp"

#include <cmath>
#include <string>

#include "ops/parts.hpp"
#include "ops/resample.hpp"
#include "stages/find/labelling.hpp"
#include "stages/lesions/lesions.hpp"

namespace mixel::stages {
namespace {

/// The labeller misses small lesions, and a mask of this size does little harm wherever it lies.
constexpr double least_doubted_ml = 3;
/// A cell looks healthy if lesions and masses fill less of it than this.
constexpr float least_disease = 0.03F;
/// Experts' masks have up to 0.17 on their own scans, and mostly over 0.85 on other people's.
constexpr double most_healthy = 0.75;

double volume_ml(const model::BitMask& mask) {
  return static_cast<double>(ops::voxels_in(mask.runs())) * mask.grid.voxel_ml();
}

Notice misplaced(double share, const std::string& where) {
  return {"lesions_misplaced", std::to_string(std::lround(100 * share)) + "% of the given lesion mask lies " +
                                   where + ". Check that it was drawn on this scan."};
}

}  // namespace

std::optional<Notice> doubt_given_lesions(Queue& queue, const DeviceImage& given, const model::BitMask& brain,
                                          const std::vector<DeviceImage>& labellings) {
  const double all_ml = volume_ml(ops::download(queue, ops::mask_of(queue, given, ops::Test::above(0.5F))));
  model::BitMask inside = given_in_mask(queue, given, brain);
  const double inside_ml = volume_ml(inside);
  if (inside_ml < all_ml / 2) return misplaced(1 - inside_ml / all_ml, "outside the brain");
  if (labellings.empty() || inside_ml < least_doubted_ml) return std::nullopt;

  const ops::Mask healthy = ops::upload(std::move(inside));
  Weighing is_disease;
  is_disease.weights[network::lesion] = is_disease.weights[network::mass] = 1;
  for (const DeviceImage& labelling : labellings) {
    ops::narrow(queue, healthy, ops::resample(queue, weigh_classes(queue, labelling, is_disease), brain.grid),
                ops::Test::above(least_disease).opposite());
  }
  const double share = volume_ml(ops::download(queue, healthy)) / inside_ml;
  if (share <= most_healthy) return std::nullopt;
  return misplaced(share, "on tissue that looks healthy, which now counts as lesion");
}

}  // namespace mixel::stages
