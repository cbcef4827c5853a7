#include "stages/cortex/ribbon.hpp"

#include <algorithm>

#include "atlas/atlas.hpp"
#include "ops/fill.hpp"

namespace mixel::stages {
namespace {

std::uint8_t byte_of_share(float share) {
  return static_cast<std::uint8_t>(std::lround(std::clamp(share, 0.0F, 1.0F) * WHOLE_BYTE));
}

void paint_ribbon_plainly(const CortexBox& box, const RibbonSources& sources, const DeviceImage& ribbon) {
  using enum shared::Role;
  const shared::Vote& vote = sources.vote.values<shared::Vote>()[0];
  const auto grey_territories =
      sources.territories.values<std::uint8_t>().subspan(Atlas::gm * sources.territories.grid.voxels());
  const auto fractions = ops::packed_values<std::uint16_t>(sources.fractions);
  const auto seen = ops::packed_values<std::uint8_t>(sources.seen);
  box.for_each_voxel([&](std::size_t i, const CortexBox::Voxel& voxel) {
    const std::uint32_t word = sources.cortex.values<std::uint32_t>()[i];
    const int role = sources.roles.values<std::uint8_t>()[NAMED_REGION(word)];
    const auto fraction = [&](int tissue) {
      const std::uint16_t share = fractions.strip(i / STRIP, tissue)[i % STRIP];
      return static_cast<float>(share) / WHOLE_SHARE;
    };
    // The EM counts dura and vessels as CSF where the network sees them, however bright they are.
    const float fluid = fraction(Atlas::csf);
    float shade = std::min(box.read<float>(sources.shades, voxel), fluid > 0.5F ? 1 - fluid : INFINITY);
    const int forced = sources.forced ? sources.forced.values<std::uint16_t>()[i] : 0;
    if (forced != 0) shade = 1 - fluid + fraction(Atlas::wm);
    float peak = LEAST_PEAK;
    for (int k = 0; k < 27; ++k)
      peak = std::max(peak, box.read<float>(sources.shades, voxel + CortexBox::cube_way(k) * box.steps) - 1);

    RibbonVoxel out{byte_of_share((shade - 1) / std::min(peak, 1.0F)), byte_of_share(shade), 0, 0};
    const bool is_artery =
        forced == 0 && out.is_white() &&
        WHITE_FOR_SEEN * seen.strip(i / STRIP, shared::SEEN_WHITE)[i % STRIP] <= WHOLE_BYTE / 2;
    if (role == ROLE_APART || is_artery) out.white = out.solid = 0;
    if (role == ROLE_WHITE || role == ROLE_DEEP) out.white = out.solid = WHOLE_BYTE;
    const int side = (forced != 0 ? forced : sources.places.values<std::int32_t>()[i]) & 1;
    if (CORTEX_SHARE(word) > 0) {
      const int at_fold = grey_territories[sources.fold_places[side].values<std::int32_t>()[i] >> 1];
      out.region = vote.class_of[at_fold] == network::cortex ? at_fold : CORTEX_REGION(word);
    }
    out.flags = (role == ROLE_DEEP ? FLOOR_OTHER : FLOOR_WHITE) |
                (vote.class_of[NAMED_REGION(word)] == network::cortex ? NAMED_CORTEX : 0) | side * ON_RIGHT;
    ribbon.values<RibbonVoxel>()[box.index_of(voxel)] = out;
  });
}

shared::Role role_of(int kind) {
  using namespace network;
  switch (kind) {
    case lateral_ventricle:
    case amygdala:
    case accumbens:
    case thalamus:
    case putamen:
    case pallidum:
    case caudate:
    case ventral_dc:
      return shared::ROLE_DEEP;
    case hippocampus:
    case temporal_horn:
    case third_ventricle:
    case fourth_ventricle:
    case stem:
    case cerebellar_cortex:
    case cerebellar_white_matter:
      return shared::ROLE_APART;
    default:
      return shared::ROLE_BY_SHADE;
  }
}

}  // namespace

std::vector<std::uint8_t> roles_of(const shared::Vote& vote) {
  std::vector<std::uint8_t> roles(REGIONS);
  std::ranges::transform(vote.class_of, roles.begin(), role_of);
  // The last of the parts is the lesions, which look like cortex in a T1.
  roles[PART_REGIONS] = shared::ROLE_WHITE;
  return roles;
}

DeviceImage paint_ribbon(Queue& queue, const CortexBox& box, const RibbonSources& sources) {
  DeviceImage ribbon = ops::zeros(queue, box.grid, ScalarType::uint8, sizeof(RibbonVoxel));
  if (queue.is_reference()) {
    paint_ribbon_plainly(box, sources, ribbon);
    return ribbon;
  }
  const compute::Reach& own = box.strips.reach;
  const compute::Reach planes = box.planes_within(0);
  box.run(queue, "paint_ribbon", 23, 25, planes, CortexBox::four(box.steps, sources.forced ? 1 : 0),
          sources.vote, sources.roles, sources.territories, reads(sources.cortex, own),
          reads(sources.places, own), reads(sources.fold_places[0], own), reads(sources.fold_places[1], own),
          reads(sources.forced, own), reads(sources.fractions, own), reads(sources.seen, own),
          reads(sources.shades, planes), writes(ribbon, planes));
  return ribbon;
}

}  // namespace mixel::stages
