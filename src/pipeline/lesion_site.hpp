#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "atlas/atlas.hpp"
#include "image/volume.hpp"
#include "model/packed.hpp"
#include "pipeline/brain_walk.hpp"
#include "support/large_vector.hpp"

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
    return at(strip, lane);
  }

  /// The voxels that may be lesions at all, and for which `test(index, Expectation)` holds.
  template <class Test>
  std::vector<std::size_t> where(Test test) const {
    std::vector<std::vector<std::size_t>> of_planes(grid_.size[2]);
    for_each_strip_in_box(layout_, workers_, [&](std::size_t strip, std::size_t first) {
      const std::uint8_t* const priors = priors_.strip(strip, Atlas::lesion);
      for (int lane = 0; lane < model::strip_voxels; ++lane) {
        if (priors[lane] > 0 && (layout_.inside[strip] >> lane & 1) != 0 &&
            test(first + lane, at(strip, lane)))
          of_planes[first / (grid_.size[0] * grid_.size[1])].push_back(first + lane);
      }
    });
    return support::joined(of_planes);
  }

  /// `value(index, Expectation)` in the mask's strips, and 0 in the rest of the box. Outside the mask nothing
  /// is expected.
  template <class T, class Value>
  std::vector<T> map_of(Value value) const {
    std::vector<T> map = support::large_vector<T>(grid_.voxels());
    for_each_strip_in_box(layout_, workers_, [&](std::size_t strip, std::size_t first) {
      // Filled apart, since a byte that is stored could be any variable for all the compiler knows.
      std::array<T, model::strip_voxels> values{};
      for (int lane = 0; lane < model::strip_voxels; ++lane)
        values[lane] = static_cast<T>(value(first + lane, at(strip, lane)));
      std::ranges::copy(values, &map[first]);
    });
    return map;
  }

 private:
  static constexpr int unguided_cortex_prior = 200;
  /// Guidance scales that prior by the template's GM, of which its white matter has this much.
  static constexpr double grey_share_of_white = 0.04;

  Expectation at(std::size_t strip, int lane) const {
    const int inside = layout_.inside[strip] >> lane & 1;
    return {static_cast<float>(inside * priors_.strip(strip, Atlas::lesion)[lane]) * (1.0F / 255),
            inside * priors_.strip(strip, Atlas::gm)[lane] > cortex_prior_};
  }

  const model::Layout& layout_;
  const model::Packed<std::uint8_t>& priors_;
  const support::Workers& workers_;
  Grid grid_;
  int cortex_prior_;
};

}  // namespace mixel::pipeline
