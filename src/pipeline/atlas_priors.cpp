#include "pipeline/atlas_priors.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "pipeline/brain_walk.hpp"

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

/// `sampled` has the template's three tissues after the priors.
void guide(const model::Packed<std::uint8_t>& sampled, std::size_t strip, unsigned guided,
           const model::Packed<std::uint8_t>& priors) {
  constexpr unsigned mostly = 128;
  constexpr unsigned nearly_all = 235;
  std::array<std::array<std::uint8_t, model::strip_voxels>, Atlas::prior_count + 3> maps{};
  std::memcpy(&maps, sampled.strip(strip), sizeof maps);
  for (int i = 0; i < model::strip_voxels; ++i) {
    for (int k = 0; k < 3; ++k)
      maps[k][i] =
          (maps[k][i] * (255 * (256 - guided) + guided * maps[Atlas::prior_count + k][i]) + 0xFFFF) >> 16;
    // Outside the cortex, CSF mixed with bone can have any tissue's intensity.
    const unsigned fluid = maps[Atlas::wall][i] + maps[Atlas::stem][i] == 0 ? maps[Atlas::prior_count][i] : 0;
    maps[Atlas::wm][i] = fluid > mostly ? 0 : maps[Atlas::wm][i];
    maps[Atlas::gm][i] = fluid > nearly_all ? 0 : maps[Atlas::gm][i];
  }
  std::memcpy(priors.strip(strip), &maps, Atlas::prior_count * model::strip_voxels);
}

}  // namespace

void sample_priors(const registration::Deformation& deformation, const model::Layout& layout, double guidance,
                   const Context& context, const model::Packed<std::uint8_t>& priors,
                   const model::Packed<std::int32_t>& places) {
  const auto guided = static_cast<unsigned>(256 * guidance);
  const auto sampled =
      guided > 0 ? model::Packed<std::uint8_t>(priors.strips(), Atlas::prior_count + 3) : priors;
  context.registration->warp(
      {.runs = runs_of(layout, context.workers),
       .from_voxel = deformation.affine_to_subject().inverse() * image::voxel_to_world(box_of(layout)),
       .displacement = deformation.displacement(),
       .maps = context.views->priors,
       .values = {sampled.data(), sampled.size()},
       .fine_grid = context.views->atlas->region_grid,
       .nearest = {places.data(), places.size()}});
  if (guided == 0) return;
  context.workers.for_ranges(priors.strips(), 2048, [&](std::size_t first, std::size_t end) {
    for (std::size_t strip = first; strip < end; ++strip) guide(sampled, strip, guided, priors);
  });
}

void anchor_white_matter(const model::Packed<std::uint8_t>& priors, const support::Workers& workers) {
  constexpr std::uint8_t sure = 190;
  workers.for_ranges(priors.strips(), 4096, [&](std::size_t first, std::size_t end) {
    for (std::size_t strip = first; strip < end; ++strip) {
      for (const int map : {Atlas::gm, Atlas::lesion}) {
        std::uint8_t* const values = priors.strip(strip, map);
        for (int i = 0; i < model::strip_voxels; ++i) values[i] = values[i] < sure ? 0 : values[i];
      }
    }
  });
}

}  // namespace mixel::pipeline
