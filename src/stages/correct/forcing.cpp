#include "stages/correct/forcing.hpp"

#include <algorithm>
#include <array>

#include "atlas/atlas.hpp"
#include "mixel/corrections.hpp"

namespace mixel::stages {
namespace {

/// A bit for each of Atlas::Prior that a region may consist of.
std::uint16_t components_of(int region, const shared::Vote& vote) {
  using namespace network;
  if (region <= PART_REGIONS) return 1U << (Atlas::thalamus + region - 1);
  switch (vote.class_of[region]) {
    case csf:
    case lateral_ventricle:
    case temporal_horn:
    case third_ventricle:
    case fourth_ventricle:
      return 1U << Atlas::csf;
    case cortex:
    case cerebellar_cortex:
    case hippocampus:
    case amygdala:
    case accumbens:
      return 1U << Atlas::gm;
    case white_matter:
      return 1U << Atlas::wm;
    case cerebellar_white_matter:
      return 1U << Atlas::stem;
    case stem:
      return 1U << Atlas::gm | 1U << Atlas::stem;
    case outside:
      // Nothing is known of a structure that only a user's atlas has.
      return 1U << Atlas::csf | 1U << Atlas::gm | 1U << Atlas::wm;
    default:
      return 1U << Atlas::gm | 1U << Atlas::wm;
  }
}

}  // namespace

DeviceImage forced_regions(const ops::Strips& strips, const Corrections& corrections,
                           const atlas::Regions& regions) {
  if (corrections.empty()) return {};
  std::array<std::uint16_t, 256> of_code{};
  for (int k = 2 * REGIONS - 1; k > 1; --k) of_code[regions.codes[k / 2][k % 2].structure] = k;
  const model::Layout& layout = *strips.layout;
  DeviceImage forced = strips.packed(ScalarType::uint16, 1);
  const auto packed = ops::packed_values<std::uint16_t>(forced);
  for (const Correction& each : corrections) {
    if (each.code == not_brain) continue;
    const int x = each.x(layout.grid);
    packed.strip(layout.strip_of(x, each.y(layout.grid), each.z(layout.grid)))[x % STRIP] =
        of_code[each.code];
  }
  return forced;
}

DeviceImage force_priors(Queue& queue, const ops::Strips& strips, const DeviceImage& forced,
                         const shared::Vote& vote, const DeviceImage& priors) {
  std::vector<std::uint16_t> components(REGIONS);
  for (int region = 1; region < REGIONS; ++region) components[region] = components_of(region, vote);
  DeviceImage hard = strips.packed(ScalarType::uint8, Atlas::prior_count);
  if (queue.is_reference()) {
    std::ranges::copy(priors.values<std::uint8_t>(), hard.values<std::uint8_t>().begin());
    const auto packed = ops::packed_values<std::uint8_t>(hard);
    for (std::size_t i = 0; const int word : forced.values<std::uint16_t>()) {
      for (int k = 0; k < Atlas::prior_count && word != 0; ++k)
        packed.strip(i / STRIP, k)[i % STRIP] = (components[word >> 1] >> k & 1) * UINT8_MAX;
      ++i;
    }
    return hard;
  }
  queue.run(anatomy_program(), "force_priors", strips.blocks(2 + 2 * Atlas::prior_count, 1),
            int(strips.count()), compute::table_of(std::move(components)), strips.reach,
            reads(forced, strips.reach), reads(priors, strips.reach), writes(hard, strips.reach));
  return hard;
}

}  // namespace mixel::stages
