#include "model/warnings.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace mixel::model {
namespace {

struct ShareRange {
  int lowest_percent;
  int highest_percent;
};

/// CSF, GM and WM; wide enough for a tight mask, a child or marked atrophy.
constexpr std::array<ShareRange, 3> plausible_shares{{{2, 45}, {30, 70}, {18, 55}}};
constexpr double empty_below_percent = 0.1;

/// Cortex and CSF cover a brain. White matter there means that the intensities were read upside down.
bool white_matter_is_outermost(const Result& result, const Layout& layout) {
  constexpr std::size_t block_step = 7;
  constexpr unsigned with_three_more_in_strip = 0x1FFF;
  std::array<std::size_t, 4> at_surface{};
  for (std::size_t b = 0; b < layout.blocks.size(); b += block_step) {
    const Block& block = layout.blocks[b];
    // Where the field of view ends, the brain does not.
    if (layout.left + block.x + strip_voxels > layout.grid.size[0]) continue;
    for (std::uint32_t s = block.first_strip; s < block.end_strip; ++s) {
      const unsigned inside = layout.strips[s].inside;
      const unsigned ends = inside & ~(inside >> 1 | inside >> 2 | inside >> 3) & with_three_more_in_strip;
      if (ends == 0) continue;
      ++at_surface.at(result.labels[layout.grid_index(layout.strips[s]) + std::countr_zero(ends)]);
    }
  }
  const auto [outside, csf, gm, wm] = at_surface;
  return wm > 20 && wm > 3 * csf && wm > gm / 3;
}

/// Looks from the middle first, where the brain is.
bool appears(int label, const std::vector<std::uint8_t>& labels) {
  const std::size_t half = labels.size() / 2;
  return std::memchr(&labels[half], label, labels.size() - half) != nullptr ||
         std::memchr(labels.data(), label, half) != nullptr;
}

}  // namespace

std::vector<Notice> warnings_about(const Result& result, const Layout& layout,
                                   std::size_t non_finite_voxels) {
  std::vector<Notice> warnings;
  if (non_finite_voxels > 0) {
    warnings.push_back(
        {"non_finite_voxels",
         std::to_string(non_finite_voxels) + " voxels are NaN or infinite, and were left out of the mask"});
  }
  const double mask_ml = static_cast<double>(layout.mask_voxels) * layout.grid.voxel_ml();
  for (std::size_t k = 0; k < result.classes.size(); ++k) {
    const TissueClass& tissue = result.classes[k];
    const double percent = 100 * tissue.volume_ml / mask_ml;
    if (percent < empty_below_percent || !appears(int(k + 1), result.labels)) {
      warnings.push_back({"empty_class", "class " + tissue.name +
                                             " is empty or nearly so; the image may hold fewer tissues"});
    } else if (result.classes.size() == plausible_shares.size()) {
      const auto [lowest, highest] = plausible_shares[k];
      if (percent >= lowest && percent <= highest) continue;
      warnings.push_back({"implausible_share",
                          tissue.name + " makes up " + std::to_string(std::lround(percent)) +
                              "% of the mask, which is implausible for a brain (" + std::to_string(lowest) +
                              " to " + std::to_string(highest) + "%); check the mask and the contrast"});
    }
  }
  if (result.classes.size() == plausible_shares.size() && white_matter_is_outermost(result, layout)) {
    warnings.push_back({"wm_at_surface",
                        "WM lies at the brain's surface, where CSF belongs; check the contrast (T1, T2, PD "
                        "or FLAIR) and the "
                        "mask"});
  }
  if (!result.converged) {
    warnings.push_back({"not_converged", "the EM did not converge in " + std::to_string(result.iterations) +
                                             " iterations; allow more, or raise the tolerance"});
  }
  return warnings;
}

}  // namespace mixel::model
