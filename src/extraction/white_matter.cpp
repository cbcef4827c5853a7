#include "extraction/white_matter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "extraction/morphology.hpp"
#include "support/workers.hpp"

namespace mixel::extraction {
namespace {

/// A plateau ends about a cell short of the tissue's edge, so the coat is read from the second cell on.
constexpr int coat_reach = 3;

struct Coat {
  int darker = 0;
  int brighter = 0;
  int void_or_fat = 0;
};

Coat coat_of(const std::vector<int>& patch, const Region& even, const Field& image, const Field& mean) {
  Coat coat;
  const auto steps = image.box.steps();
  for (const int i : patch) {
    for (const int step : steps) {
      if (even[i + step]) continue;
      const float ratio = (image[i + 2 * step] + image[i + coat_reach * step]) / (2 * mean[i]);
      if (ratio < 0.45F || ratio > 2)
        ++coat.void_or_fat;
      else if (ratio < 0.92F)
        ++coat.darker;
      else if (ratio > 1.08F)
        ++coat.brighter;
    }
  }
  return coat;
}

/// The area of the coat that fits, less that of all else, and only as far as the patch is folded: white
/// matter has about a face of coat to each cell, whereas a shoulder is a lump.
float coat_cm2(std::size_t cells, int fitting, int opposite, int void_or_fat) {
  const float folding = ramp(static_cast<float>(fitting) / static_cast<float>(cells), 0, 0.5F);
  return folding * folding * face_cm2 * static_cast<float>(fitting - 3 * opposite - 2 * void_or_fat);
}

}  // namespace

Region foreground(const Field& image) {
  // Weighting by intensity finds the level of typical tissue however much air there is.
  double sum = 0;
  double roots = 0;
  for (const float value : image.values) {
    if (value <= 0) continue;
    sum += value;
    roots += std::sqrt(value);
  }
  const auto level = static_cast<float>(roots > 0 ? 0.4 * std::pow(sum / roots, 2) : 0);
  return where(image.box, [&](int i) { return image[i] > level; });
}

Field denoised(const Field& image) {
  // The alternating sum over a cube of eight cells cancels nearly all anatomy and leaves the noise.
  const Region tissue = foreground(image);
  const Box& box = image.box;
  const Box cubes{box.first, {box.size[0] - 1, box.size[1] - 1, box.size[2] - 1}};
  std::vector<float> ratios;
  cubes.for_each([&](int, const Cell& cell) {
    const int first = box.index(cell);
    float sum = 0;
    float alternating = 0;
    for (unsigned corner = 0; corner < 8; ++corner) {
      const int i =
          first + (corner & 1U) + (corner & 2U ? box.stride(1) : 0) + (corner & 4U ? box.stride(2) : 0);
      if (!tissue[i]) return;
      sum += image[i];
      alternating += std::popcount(corner) % 2 ? image[i] : -image[i];
    }
    ratios.push_back(std::abs(alternating) / sum);
  });
  constexpr float median_of_normal = 0.6745F;
  const float noise = std::sqrt(8.0F) * quantile(std::move(ratios), 0.5) / median_of_normal;
  const float bearable = 0.055F;
  if (noise <= bearable) return image;
  // Blurring three axes scales the noise by about (1 - 2 side) cubed.
  return blurred(image, std::min(0.25F, (1 - std::cbrt(bearable / noise)) / 2));
}

WhiteMatter find_white_matter(const Field& image, const Region& foreground, unsigned threads) {
  const Box box = bounds(foreground).grown(coat_reach);
  const Region tissue = reframed(foreground, box);
  const Field padded = extended(image, box);
  const Field mean = blurred(padded, 1.0F / 3);
  const Field square = blurred(tabulate<float>(box, [&](int i) { return padded[i] * padded[i]; }), 1.0F / 3);

  // How even white matter is depends on the noise, so every level is tried, up to where all tissues merge.
  constexpr std::array variations{0.025F, 0.035F, 0.05F, 0.07F, 0.1F};
  std::array<WhiteMatter, variations.size()> found;
  support::parallel_for(variations.size(), threads, [&](std::size_t level) {
    const float limit = 1 + variations[level] * variations[level];
    const Region even =
        where(box, [&](int i) { return tissue[i] & (square[i] < limit * mean[i] * mean[i]); });
    auto patches = components(even);
    patches.resize(std::min<std::size_t>(patches.size(), 8));
    WhiteMatter& best = found[level];
    for (const auto& patch : patches) {
      const Coat coat = coat_of(patch, even, padded, mean);
      best.inverted_cm2 =
          std::max(best.inverted_cm2, coat_cm2(patch.size(), coat.brighter, coat.darker, coat.void_or_fat));
      const float area = coat_cm2(patch.size(), coat.darker, coat.brighter, coat.void_or_fat);
      if (area <= best.coat_cm2) continue;
      best.coat_cm2 = area;
      best.cells = region_of(box, patch);
    }
  });
  const float inverted = std::ranges::max_element(found, {}, &WhiteMatter::inverted_cm2)->inverted_cm2;
  WhiteMatter best = std::move(*std::ranges::max_element(found, {}, &WhiteMatter::coat_cm2));
  best.inverted_cm2 = inverted;
  return best;
}

}  // namespace mixel::extraction
