#include "pipeline/atlas_priors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "pipeline/brain_walk.hpp"

namespace mixel::pipeline {
namespace {

/// Interpolates all of a voxel's bytes at once: each word holds four of them, with room for their weights.
class Blend {
 public:
  /// Eight weights, rounded, sum to at most 256.
  static constexpr float whole_weight = 252;

  void add(const Atlas::Priors& priors, std::uint64_t weight) {
    constexpr std::uint64_t even_bytes = 0x00FF00FF00FF00FF;
    const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(priors);
    sums_[0] += (words[0] & even_bytes) * weight;
    sums_[1] += (words[0] >> 8 & even_bytes) * weight;
    sums_[2] += (words[1] & even_bytes) * weight;
    sums_[3] += (words[1] >> 8 & even_bytes) * weight;
  }

  unsigned operator[](int k) const {
    static_assert(std::endian::native == std::endian::little);
    return ((sums_[k / 8 * 2 + k % 2] >> (k % 8 / 2 * 16) & 0xFFFF) + 128) >> 8;
  }

 private:
  std::array<std::uint64_t, 4> sums_{};
};

}  // namespace

void sample_priors(const Atlas& atlas, const registration::Deformation& deformation,
                   const model::Layout& layout, double guidance, const support::Workers& workers,
                   const model::Packed<std::uint8_t>& priors) {
  constexpr unsigned mostly = 128;
  constexpr unsigned nearly_all = 235;
  const auto guided = static_cast<unsigned>(256 * guidance);
  const image::Trilinear voxels(atlas.tissues.grid);
  const image::PointMap to_voxel(image::voxel_to_world(atlas.tissues.grid).inverse());
  const Atlas::Priors* const maps = atlas.priors.data();
  for_each_strip(layout, deformation, workers, [&](const BrainStrip& strip) {
    // Filled apart, since a byte that is stored could be any variable for all the compiler knows.
    std::array<std::array<std::uint8_t, model::strip_voxels>, Atlas::prior_count> sampled{};
    for (int lane = 0; lane < model::strip_voxels; ++lane) {
      if (!strip.has(lane)) continue;
      Blend blend;
      voxels.around(to_voxel(strip.places[lane]), [&](int index, float weight) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative
        blend.add(maps[index], static_cast<int>(weight * Blend::whole_weight + 0.5F));
      });
      for (int k = 0; k < Atlas::prior_count; ++k) sampled[k][lane] = blend[k];
      for (int k = 0; k < 3 && guided > 0; ++k)
        sampled[k][lane] =
            (sampled[k][lane] * (255 * (256 - guided) + guided * blend[Atlas::prior_count + k]) + 0xFFFF) >>
            16;
      // Outside the cortex, CSF mixed with bone can have any tissue's intensity.
      if (guided > 0 && blend[Atlas::wall] + blend[Atlas::stem] == 0) {
        const unsigned fluid = blend[Atlas::prior_count];
        if (fluid > mostly) sampled[Atlas::wm][lane] = 0;
        if (fluid > nearly_all) sampled[Atlas::gm][lane] = 0;
      }
      // Whatever the atlas says, some class must be possible.
      sampled[Atlas::csf][lane] = std::max<std::uint8_t>(sampled[Atlas::csf][lane], 1);
    }
    std::memcpy(priors.strip(strip.number), &sampled, sizeof sampled);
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
