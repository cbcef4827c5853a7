#include "pipeline/atlas_priors.hpp"

#include <algorithm>

#include "pipeline/brain_walk.hpp"

namespace mixel::pipeline {
namespace {

using Sampled = std::array<std::uint16_t, std::tuple_size_v<Atlas::Priors>>;

void apply(const LesionRule& rule, std::size_t index, Sampled& priors) {
  using enum LesionRule::Kind;
  const bool marked = !rule.voxels.empty() && rule.voxels[index] != 0;
  if (rule.kind == given && marked) priors = {};
  if (rule.kind != anywhere) priors[Atlas::lesion] = marked ? 255 : 0;
}

}  // namespace

void sample_priors(const Atlas& atlas, const registration::Deformation& deformation,
                   const model::Layout& layout, double guidance, const LesionRule& lesions,
                   const support::Workers& workers, const model::Packed<std::uint8_t>& priors) {
  // In 16-bit integers all the maps are interpolated at once. Eight weights, rounded, sum to at most 256.
  constexpr float whole_weight = 252;
  const auto guided = static_cast<unsigned>(256 * guidance);
  const image::Trilinear voxels(atlas.tissues.grid);
  const image::PointMap to_voxel(image::voxel_to_world(atlas.tissues.grid).inverse());
  const Atlas::Priors* const maps = atlas.priors.data();
  // Outside the mask too, where stray values would keep a class from being skipped.
  workers.for_ranges(priors.size(), 1 << 20, [&](std::size_t first, std::size_t end) {
    std::fill(priors.data() + first, priors.data() + end, 0);
  });
  for_each_in_brain(layout, deformation.affine_to_subject().inverse(), workers, [&](const BrainVoxel& voxel) {
    Sampled sums{};
    voxels.around(to_voxel(deformation.displaced(voxel.place)), [&](int index, float weight) {
      const auto times = static_cast<std::uint16_t>(
          weight * whole_weight + 0.5F);  // NOLINT(bugprone-incorrect-roundings): never negative
      const Atlas::Priors here = maps[index];
      // Unrolled, the compiler would no longer see the vector.
#pragma GCC unroll 1
      for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += times * here[k];
    });
    for (std::uint16_t& sum : sums) sum = std::uint16_t(sum + 128) >> 8;
    for (int k = 0; k < 3 && guided > 0; ++k)
      sums[k] = (sums[k] * (255 * (256 - guided) + guided * sums[Atlas::prior_count + k]) + 0xFFFF) >> 16;
    // Whatever the atlas says, some class must be possible.
    sums[Atlas::csf] = std::max<std::uint16_t>(sums[Atlas::csf], 1);
    apply(lesions, voxel.index, sums);
    std::uint8_t* const out = priors.strip(voxel.strip) + voxel.lane;
    for (int k = 0; k < Atlas::prior_count; ++k) out[k * model::strip_voxels] = sums[k];
  });
}

}  // namespace mixel::pipeline
