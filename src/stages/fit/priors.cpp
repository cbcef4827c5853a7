#include "stages/fit/priors.hpp"

#include <algorithm>
#include <cmath>

#include "stages/kernels.hpp"

namespace mixel::stages {
namespace {

using enum shared::PriorMap;
using enum shared::SeenMap;
static_assert(int{PRIOR_COUNT} == Atlas::prior_count && int{PRIOR_LESION} == Atlas::lesion);

/// How closely the tissues must follow the network.
struct Guidance {
  /// A tissue's prior is scaled by `linear` x s + `quadratic` x s², up to 1, where s is its share of the
  /// cell.
  float linear;
  float quadratic;
  /// What GM and WM keep inside the brain besides.
  float inner_floor;
  float wm_gain;
  /// With more CSF and dura than this in the cell, a voxel is CSF.
  float most_outside;
};

/// A T1's intensities place an edge within a cell. In other contrasts GM and WM are alike, and CSF with bone
/// looks like either.
constexpr Guidance with_t1{
    .linear = 1 / 0.6F, .quadratic = 0, .inner_floor = 0.2F, .wm_gain = 1, .most_outside = 2};
constexpr Guidance without_t1{
    .linear = 0, .quadratic = 1, .inner_floor = 0.01F, .wm_gain = 1.8F, .most_outside = 0.8F};

using VoxelPriors = std::array<float, PRIOR_COUNT>;

/// One voxel's priors, from 0 to 1. `shade` is from the fit so far, and `atlas` is null if there is none yet.
VoxelPriors blended(const std::array<float, SEEN_COUNT>& seen, float shade, const Guidance& guidance,
                    const VoxelPriors* atlas) {
  const auto blend = [&](int map, float own, float own_share = TISSUE_SHARE) {
    return atlas != nullptr ? own * own_share + (*atlas)[map] * (1 - own_share) : own;
  };
  const auto cubed = [](float value) { return value * value * value; };
  const auto gate = [&](float share, float least) {
    return least + (1 - least) * std::min(share * (guidance.linear + guidance.quadratic * share), 1.0F);
  };
  VoxelPriors priors{};
  float in_nuclei = 0;
  for (int k = 0; k < 4; ++k) {
    in_nuclei += seen[SEEN_THALAMUS + k];
    priors[PRIOR_THALAMUS + k] =
        blend(PRIOR_THALAMUS + k, NUCLEUS_PRIOR(k) * cubed(seen[SEEN_THALAMUS + k]), NUCLEUS_SHARE(k));
  }
  const float free = cubed(std::max(1 - in_nuclei, 0.0F));
  const float in_stem = std::clamp((seen[SEEN_STEM] - 0.2F) * 2.5F, 0.0F, 1.0F);
  const float off_ventricle = 1 - 0.9F * seen[SEEN_VENTRICLE];
  const float by_ventricle = std::min(3 * seen[SEEN_VENTRICLE], 1.0F);
  const float pale = seen[SEEN_WHITE] + seen[SEEN_STEM] + in_nuclei;
  const float beyond = seen[SEEN_NOT_BRAIN] + seen[SEEN_FLUID] - seen[SEEN_VENTRICLE];
  // Falx and sinuses look like GM, so they are told by their place alone.
  const bool is_dura = seen[SEEN_NOT_BRAIN] > 0.08F + 3.5F * (seen[SEEN_GREY] + pale);
  // Vessels after gadolinium, and bone in a T2, look like WM where the network sees none.
  const bool is_vessel = shade - seen[SEEN_GREY] - 2 * pale > 1.4F && beyond > 0.15F;
  const float is_brain = is_dura || is_vessel || beyond > guidance.most_outside ? 0.0F : 1.0F;
  const float least = OUTER_FLOOR + guidance.inner_floor * cubed(std::max(1 - beyond, 0.0F));

  priors[PRIOR_GM] = is_brain * blend(PRIOR_GM, free * (1 - 0.6F * in_stem) * off_ventricle) *
                     gate(seen[SEEN_GREY] + 0.6F * seen[SEEN_STEM] + 0.2F * in_nuclei, least);
  const float in_white = blend(PRIOR_WM, WM_PRIOR * free * (1 - in_stem) * off_ventricle) * gate(pale, least);
  // White matter that is plain to see stays so inside a nucleus.
  priors[PRIOR_WM] = is_brain * std::max(guidance.wm_gain * in_white, 0.01F * in_nuclei);
  priors[PRIOR_STEM] = is_brain * blend(PRIOR_STEM, free * in_stem);
  const float in_fluid = blend(PRIOR_CSF, std::max(CSF_PRIOR * (1 - in_nuclei), by_ventricle));
  // CSF is possible everywhere, so that every voxel has a class.
  priors[PRIOR_CSF] = std::max(in_fluid * gate(seen[SEEN_FLUID] + seen[SEEN_NOT_BRAIN], CSF_FLOOR), 0.02F);
  priors[PRIOR_WALL] = blend(PRIOR_WALL, free * by_ventricle);
  priors[PRIOR_LESION] = seen[SEEN_LESION];
  return priors;
}

/// Nothing but a lesion is possible in one. What is doubtful is no cortex, however it looks, unless it is a
/// nucleus.
void impose(bool is_lesion, bool is_doubtful, std::array<int, PRIOR_COUNT>& bytes) {
  const int nuclei =
      bytes[PRIOR_THALAMUS] + bytes[PRIOR_PUTAMEN] + bytes[PRIOR_PALLIDUM] + bytes[PRIOR_CAUDATE];
  if (is_doubtful && NUCLEI_WEIGHT * nuclei <= bytes[PRIOR_WM] + bytes[PRIOR_STEM]) {
    bytes[PRIOR_GM] = 0;
    bytes[PRIOR_WALL] = 255;
  }
  if (is_lesion) bytes.fill(0);
  bytes[PRIOR_LESION] = is_lesion ? 255 : 0;
}

void make_priors_plainly(const model::Layout& layout, const PriorSources& sources, const Guidance& guidance,
                         const DeviceImage& packed) {
  const auto seen_maps = ops::packed_values<std::uint8_t>(sources.seen);
  const auto prior_maps = ops::packed_values<std::uint8_t>(packed);
  const auto shades = sources.appearance.values<float>();
  const auto marks = sources.marks.values<std::uint32_t>();
  for (std::size_t s = 0; s < layout.strips.size(); ++s) {
    for (int lane = 0; lane < STRIP; ++lane) {
      std::array<float, SEEN_COUNT> seen{};
      VoxelPriors priors{};
      for (int map = 0; map < SEEN_COUNT; ++map)
        seen[map] = static_cast<float>(seen_maps.strip(s, map)[lane]) * (1.0F / 255);
      for (int map = 0; map < PRIOR_COUNT; ++map)
        priors[map] = static_cast<float>(prior_maps.strip(s, map)[lane]) * (1.0F / 255);
      priors = shades.empty()
                   ? blended(seen, 0, guidance, nullptr)
                   : blended(seen, shades[layout.box_index(layout.strips[s]) + lane], guidance, &priors);
      std::array<int, PRIOR_COUNT> bytes{};
      std::ranges::transform(priors, bytes.begin(),
                             [](float prior) { return std::floor(255 * std::min(prior, 1.0F) + 0.5F); });
      if (!marks.empty()) impose((marks[s] >> lane & 1) != 0, (marks[s] >> (STRIP + lane) & 1) != 0, bytes);
      for (int map = 0; map < PRIOR_COUNT; ++map) prior_maps.strip(s, map)[lane] = bytes[map];
    }
  }
}

}  // namespace

DeviceImage seen_in_mask(Queue& queue, const ops::Strips& strips, const DeviceImage& seen_cells) {
  // The warp reads along its world's axes, so the cells' own indices serve as that world.
  DeviceImage by_indices = seen_cells;
  by_indices.grid = {seen_cells.grid.size};
  DeviceImage seen = strips.packed(ScalarType::uint8, SEEN_COUNT);
  registration::warp(queue, strips,
                     {image::voxel_map(box_of(*strips.layout), seen_cells.grid), {}, by_indices, seen});
  return seen;
}

DeviceImage sample_atlas(Queue& queue, const ops::Strips& strips, const AtlasViews& views,
                         const registration::Deformation& deformation, const DeviceImage& priors) {
  DeviceImage places = strips.packed(ScalarType::int32, 1);
  registration::warp(queue, strips,
                     {deformation.from_voxels(box_of(*strips.layout)), deformation.displacement, views.priors,
                      priors, places, views.territories.grid});
  return places;
}

void make_priors(Queue& queue, const ops::Strips& strips, const PriorSources& sources,
                 const DeviceImage& priors) {
  const Guidance& guidance = sources.has_t1 ? with_t1 : without_t1;
  if (queue.is_reference()) return make_priors_plainly(*strips.layout, sources, guidance, priors);
  const compute::Reach& own = strips.reach;
  const compute::Reach planes = strips.box_planes();
  queue.run(anatomy_program(), "blend_priors", strips.blocks(sources.appearance ? 35 : 21, 170),
            compute::Int4{strips.layout->columns * STRIP, strips.layout->axes[1].size, int(strips.count()),
                          (sources.appearance ? 1 : 0) + (sources.marks ? 2 : 0)},
            compute::Float4{guidance.linear, guidance.quadratic, guidance.inner_floor, guidance.wm_gain},
            guidance.most_outside, own, reads(strips.table, own), reads(sources.seen, own),
            reads(sources.marks, own), writes(priors, own), planes, reads(sources.appearance, planes));
}

}  // namespace mixel::stages
