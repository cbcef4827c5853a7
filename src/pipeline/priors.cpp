#include "pipeline/priors.hpp"

#include <algorithm>
#include <vector>

#include "pipeline/brain_walk.hpp"
#include "support/wide_vectors.hpp"

namespace mixel::pipeline {
namespace {

std::vector<registration::Run> runs_of(const model::Layout& layout, const support::Workers& workers) {
  static_assert(RUN == model::strip_voxels);
  std::vector<registration::Run> runs(layout.strips.size());
  workers.for_ranges(layout.blocks.size(), 128, [&](std::size_t first, std::size_t end) {
    for (const model::Block& block : std::span(layout.blocks).subspan(first, end - first)) {
      for (std::size_t s = block.first_strip; s < block.end_strip; ++s)
        runs[s] = {std::uint16_t(block.x), layout.strips[s].y, layout.strips[s].z, 0};
    }
  });
  return runs;
}

registration::ByteMaps::Cell gathered(const network::Shares& shares, int lesion_share, bool is_stripped) {
  using namespace network;
  const auto byte = [](int sum) { return static_cast<std::uint8_t>(std::min(sum, whole_cell)); };
  // Nothing is known of a mass's intensity, so it may be any tissue.
  const int any = shares[mass] / 2;
  // A mask has already decided what is outside, more finely than a cell can, and stripping has done so for
  // certain.
  const int beyond = is_stripped ? 0 : shares[outside] * 3 / 5;
  return {byte(shares[outside] - beyond + shares[csf] + shares[lateral_ventricle] + shares[temporal_horn] +
               shares[third_ventricle] + shares[fourth_ventricle] + any),
          byte(shares[cortex] + shares[cerebellar_cortex] + shares[hippocampus] + shares[amygdala] +
               shares[accumbens] + shares[ventral_dc] / 4 + shares[temporal_horn] / 8 + any),
          byte(shares[white_matter] + shares[ventral_dc] + shares[lesion] + any),
          shares[thalamus],
          shares[putamen],
          shares[pallidum],
          shares[caudate],
          byte(lesion_share),
          byte(shares[stem] + shares[cerebellar_white_matter]),
          byte(shares[lateral_ventricle] + shares[temporal_horn]),
          byte(beyond + shares[dura])};
}

// The constants from here on were chosen on some of the scans of docs/accuracy.md, which names them.

struct Nucleus {
  /// Where the network is sure of it. It is low because a nucleus's Gaussian lies between GM's and WM's, and
  /// would take all their mixtures.
  float prior;
  /// The network's share in the blend with the atlas's prior.
  float network_share;
};

/// Thalamus, putamen, pallidum and caudate.
constexpr std::array<Nucleus, 4> nuclei{{{0.25F, 0.3F}, {0.03F, 0.3F}, {0.12F, 0.5F}, {0.15F, 0.5F}}};
/// The network's share in the blend of the tissues' priors.
constexpr float tissue_share = 0.5F;
/// Against GM's prior of 1.
constexpr float csf_prior = 0.27F;
constexpr float wm_prior = 0.6F;
/// The shares of their priors that CSF, and GM and WM outside the brain, keep where the network sees none of
/// them.
constexpr float csf_floor = 0.1F;
constexpr float outer_floor = 0.02F;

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

/// `shades` are from the fit so far, on the scale of Atlas::tissues. Without the atlas, neither they nor the
/// priors are read.
template <bool WithAtlas>
MIXEL_WIDE_VECTORS void blend_strip(const std::uint8_t* __restrict network, const float* __restrict shades,
                                    const Guidance guidance, std::uint8_t* __restrict priors) {
  using enum NetworkMaps::Map;
  constexpr int lanes = model::strip_voxels;
  // The bytes are converted in loops of their own, because GCC would keep the arithmetic to their narrow
  // vectors.
  std::array<float, std::size_t{map_count} * lanes> shares;
  std::array<float, std::size_t{Atlas::prior_count} * lanes> blends;
  for (std::size_t k = 0; k < shares.size(); ++k) shares[k] = static_cast<float>(network[k]) * (1.0F / 255);
  for (std::size_t k = 0; WithAtlas && k < blends.size(); ++k)
    blends[k] = static_cast<float>(priors[k]) * (1.0F / 255);
  for (int i = 0; i < lanes; ++i) {
    const auto share = [&](int map) { return shares[map * lanes + i]; };
    const auto blend = [&](int map, float own, float own_share = tissue_share) {
      return WithAtlas ? own * own_share + blends[map * lanes + i] * (1 - own_share) : own;
    };
    // It is rounded when it is cut to a byte.
    const auto set = [&](int map, float prior) {
      blends[map * lanes + i] = 255 * std::min(prior, 1.0F) + 0.5F;
    };
    const auto cubed = [](float value) { return value * value * value; };
    const auto gate = [&](float seen, float least) {
      return least + (1 - least) * std::min(seen * (guidance.linear + guidance.quadratic * seen), 1.0F);
    };
    float in_nuclei = 0;
    for (int k = 0; k < 4; ++k) {
      in_nuclei += share(thalamus + k);
      set(Atlas::thalamus + k,
          blend(Atlas::thalamus + k, nuclei[k].prior * cubed(share(thalamus + k)), nuclei[k].network_share));
    }
    const float free = cubed(std::max(1 - in_nuclei, 0.0F));
    const float in_stem = std::min(std::max((share(stem) - 0.2F) * 2.5F, 0.0F), 1.0F);
    const float off_ventricle = 1 - 0.9F * share(ventricle);
    const float pale = share(white) + share(stem) + in_nuclei;
    const float outside = share(not_brain) + share(fluid) - share(ventricle);
    // Falx and sinuses look like GM, so they are told by their place alone.
    const bool is_dura = share(not_brain) > 0.08F + 3.5F * (share(grey) + pale);
    // Vessels after gadolinium, and bone in a T2, look like WM where the network sees none.
    const bool is_vessel = ((WithAtlas ? shades[i] : 0) - share(grey) - 2 * pale > 1.4F) & (outside > 0.15F);
    const float is_brain = is_dura | is_vessel | (outside > guidance.most_outside) ? 0.0F : 1.0F;
    const float floor = outer_floor + guidance.inner_floor * cubed(std::max(1 - outside, 0.0F));
    set(Atlas::gm, is_brain * blend(Atlas::gm, free * (1 - 0.6F * in_stem) * off_ventricle) *
                       gate(share(grey) + 0.6F * share(stem) + 0.2F * in_nuclei, floor));
    const float in_white =
        blend(Atlas::wm, wm_prior * free * (1 - in_stem) * off_ventricle) * gate(pale, floor);
    // White matter that is plain to see stays so inside a nucleus.
    set(Atlas::wm, is_brain * std::max(guidance.wm_gain * in_white, 0.01F * in_nuclei));
    set(Atlas::stem, is_brain * blend(Atlas::stem, free * in_stem));
    const float in_fluid =
        blend(Atlas::csf, std::max(csf_prior * (1 - in_nuclei), std::min(3 * share(ventricle), 1.0F)));
    // CSF is possible everywhere, so that every voxel has a class.
    set(Atlas::csf, std::max(in_fluid * gate(share(fluid) + share(not_brain), csf_floor), 0.02F));
    set(Atlas::wall, blend(Atlas::wall, free * std::min(3 * share(ventricle), 1.0F)));
    set(Atlas::lesion, share(lesion));
  }
  for (std::size_t k = 0; k < blends.size(); ++k)
    priors[k] = static_cast<std::uint8_t>(static_cast<int>(blends[k]));
}

}  // namespace

NetworkMaps::NetworkMaps(const Findings& findings, const model::Layout& layout, const Context& context)
    : shares_(layout.strips.size(), map_count) {
  const stages::Labelling& labelling = findings.first->labelling;
  const std::vector<std::uint8_t>& in_flair = findings.flair_lesions;
  const bool is_stripped = findings.first->surroundings < stages::Surroundings::rim;
  auto cells = support::large_vector<registration::ByteMaps::Cell>(labelling.cells.size());
  context.workers.for_ranges(cells.size(), 1 << 15, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i)
      cells[i] = gathered(labelling.cells[i],
                          in_flair.empty() ? labelling.cells[i][network::lesion] : in_flair[i], is_stripped);
  });
  // The warp reads along its world's axes, so the cells' own indices serve as that world.
  const Grid indices = image::grid_of(labelling.grid.size, image::Affine::Identity());
  context.registration->warp(
      {.runs = runs_of(layout, context.workers),
       .from_voxel = image::voxel_to_world(labelling.grid).inverse() * image::voxel_to_world(box_of(layout)),
       .displacement = {},
       .maps = std::make_shared<registration::ByteMaps>(registration::ByteMaps{indices, cells}),
       .values = {shares_.data(), shares_.size()},
       .fine_grid = indices});
}

void sample_atlas(const registration::Deformation& deformation, const model::Layout& layout,
                  const Context& context, const model::Packed<std::uint8_t>& priors,
                  const model::Packed<std::int32_t>& places) {
  context.registration->warp(
      {.runs = runs_of(layout, context.workers),
       .from_voxel = deformation.affine_to_subject().inverse() * image::voxel_to_world(box_of(layout)),
       .displacement = deformation.displacement(),
       .maps = context.views.get().priors,
       .values = {priors.data(), priors.size()},
       .fine_grid = context.views.get().atlas->region_grid,
       .nearest = {places.data(), places.size()}});
}

void set_network_priors(const NetworkMaps& network, bool has_t1, const model::Packed<std::uint8_t>& priors,
                        const support::Workers& workers) {
  workers.for_ranges(priors.strips(), 2048, [&](std::size_t first, std::size_t end) {
    for (std::size_t strip = first; strip < end; ++strip)
      blend_strip<false>(network.shares().strip(strip), nullptr, has_t1 ? with_t1 : without_t1,
                         priors.strip(strip));
  });
}

void blend_priors(const NetworkMaps& network, bool has_t1, const image::Volume& appearance,
                  const model::Layout& layout, const model::Packed<std::uint8_t>& priors,
                  const support::Workers& workers) {
  const auto prefetch = [&](std::int32_t strip) {
    for (int map = 0; map < Atlas::prior_count; map += 4) {
      network.shares().prefetch(strip, map);
      priors.prefetch(strip, map);
    }
  };
  for_each_strip_in_box(layout, workers, prefetch, [&](std::size_t strip, std::size_t first) {
    blend_strip<true>(network.shares().strip(strip), &appearance.values[first], has_t1 ? with_t1 : without_t1,
                      priors.strip(strip));
  });
}

}  // namespace mixel::pipeline
