#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "atlas/atlas.hpp"
#include "image/volume.hpp"
#include "model/packed.hpp"
#include "pipeline/brain_walk.hpp"
#include "support/large_vector.hpp"
#include "support/pack_flags.hpp"
#include "support/unfilled.hpp"
#include "support/wide_vectors.hpp"

namespace mixel::pipeline {

/// On the scale of Atlas::tissues, halfway from GM to WM.
inline constexpr float least_white_shade = 1.5F;
inline constexpr double lesion_smoothing_mm = 0.7;
/// A voxel is compared with those this far away: beyond a small lesion, and as thick as the cortex.
inline constexpr double lesion_shell_mm = 3;

/// What the atlas expects at a voxel.
struct Expectation {
  /// 1 in plain white matter. It is 0 in the cortex, the nuclei and the ventricles, and where any FLAIR is
  /// bright.
  float lesion = 0;
  /// Within about 5 mm.
  bool near_cortex = false;
};

/// Where lesions are looked for: the mask's box, with the atlas on it.
class LesionSite {
 public:
  using Flags = std::vector<std::uint8_t, support::Unfilled<std::uint8_t>>;

  /// `priors` were sampled with `guidance`.
  LesionSite(const model::Layout& layout, const model::Packed<std::uint8_t>& priors, double guidance,
             const support::Workers& workers)
      : layout_(layout),
        priors_(priors),
        workers_(workers),
        grid_(box_of(layout)),
        cortex_prior_(
            static_cast<int>(unguided_cortex_prior * std::lerp(1.0, grey_share_of_white, guidance))) {}

  const Grid& grid() const { return grid_; }
  const support::Workers& workers() const { return workers_; }

  /// Unset outside the mask.
  std::optional<Expectation> at(std::size_t index) const {
    const auto [strip, lane] = strip_of(layout_, index);
    if (strip == model::Layout::no_strip || (layout_.inside[strip] >> lane & 1) == 0) return std::nullopt;
    return expectation(priors_.strip(strip), lane, cortex_prior_);
  }

  /// The voxels that may be lesions at all, and for which both tests of (index, Expectation) hold. The first
  /// is tried on whole strips at once, so it must not branch, and it sees voxels outside the mask.
  template <class Quick, class Test>
  std::vector<std::size_t> where(Quick quick, Test test) const {
    const auto may_be = [quick](std::size_t index, Expectation expected) {
      return (expected.lesion > 0) & quick(index, expected);
    };
    std::vector<std::vector<std::size_t>> of_planes(grid_.size[2]);
    for_each_strip([&](std::size_t strip, std::size_t first) {
      const std::uint8_t* const priors = priors_.strip(strip);
      std::array<std::uint8_t, model::strip_voxels> flags;
      flag_strip(may_be, first, priors, cortex_prior_, flags.data());
      for (unsigned left = support::pack_flags<std::uint16_t>(flags.data()) & layout_.inside[strip];
           left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        if (test(first + lane, expectation(priors, lane, cortex_prior_)))
          of_planes[first / (grid_.size[0] * grid_.size[1])].push_back(first + lane);
      }
    });
    return support::joined(of_planes);
  }

  /// 1 where such a quick test holds in the mask, and 0 in the rest of the box.
  template <class Quick>
  Flags map_of(Quick quick) const {
    Flags map(grid_.voxels());
    const std::size_t plane = grid_.size[0] * grid_.size[1];
    workers_.for_each(grid_.size[2], [&](std::size_t z) { std::fill_n(&map[z * plane], plane, 0); });
    for_each_strip([&](std::size_t strip, std::size_t first) {
      flag_strip(quick, first, priors_.strip(strip), cortex_prior_, &map[first]);
      for (auto outside = std::uint16_t(~layout_.inside[strip]); outside != 0; outside &= outside - 1)
        map[first + std::countr_zero(outside)] = 0;
    });
    return map;
  }

 private:
  static constexpr int unguided_cortex_prior = 200;
  /// Guidance scales that prior by the template's GM, of which its white matter has this much.
  static constexpr double grey_share_of_white = 0.04;

  static Expectation expectation(const std::uint8_t* priors, int lane, int cortex_prior) {
    return {static_cast<float>(priors[Atlas::lesion * model::strip_voxels + lane]) * (1.0F / 255),
            priors[Atlas::gm * model::strip_voxels + lane] > cortex_prior};
  }

  template <class Visit>
  void for_each_strip(Visit visit) const {
    const auto prefetch = [this](std::int32_t strip) {
      for (const int map : {Atlas::gm, Atlas::lesion}) priors_.prefetch(strip, map);
    };
    for_each_strip_in_box(layout_, workers_, prefetch, visit);
  }

  template <class Quick>
  MIXEL_WIDE_VECTORS static void flag_strip(const Quick& quick, std::size_t first, const std::uint8_t* priors,
                                            int cortex_prior, std::uint8_t* __restrict flags) {
    for (int lane = 0; lane < model::strip_voxels; ++lane)
      flags[lane] = quick(first + lane, expectation(priors, lane, cortex_prior));
  }

  const model::Layout& layout_;
  const model::Packed<std::uint8_t>& priors_;
  const support::Workers& workers_;
  Grid grid_;
  int cortex_prior_;
};

}  // namespace mixel::pipeline
