#include "extraction/white_matter.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <utility>
#include <vector>

#include "extraction/morphology.hpp"
#include "extraction/quantiles.hpp"

namespace mixel::extraction {
namespace {

/// A plateau ends about a cell short of the tissue's edge, so the coat is read from the second cell on.
constexpr int coat_reach = 3;

struct Coat {
  int darker = 0;
  int brighter = 0;
  int void_or_fat = 0;
};

Coat coat_of(const Part& patch, const Region& even, const Field& image, const Field& mean) {
  constexpr int runs_per_task = 1024;
  Coat coat;
  std::mutex merging;
  share_out(static_cast<int>(patch.runs.size()) / runs_per_task + 1, [&](int task) {
    Coat own;
    const auto look_beyond = [&](const Cell& cell, int axis, int sign) {
      const int i = image.box.index(cell);
      const int step = sign * image.box.stride(axis);
      const float ratio = (image[i + 2 * step] + image[i + coat_reach * step]) / (2 * mean[i]);
      const int foreign = int(ratio < 0.45F) | int(ratio > 2);
      own.void_or_fat += foreign;
      own.darker += int(ratio < 0.92F) & ~foreign;
      own.brighter += int(ratio > 1.08F) & ~foreign;
    };
    for (int k = task * runs_per_task; k < std::min<int>((task + 1) * runs_per_task, patch.runs.size()); ++k)
      for_each_face(patch.runs[k], even, look_beyond);
    const std::scoped_lock lock(merging);
    coat = {coat.darker + own.darker, coat.brighter + own.brighter, coat.void_or_fat + own.void_or_fat};
  });
  return coat;
}

/// The area of the coat that fits, less that of all else, and only as far as the patch is folded: white
/// matter has about a face of coat to each cell, whereas a shoulder is a lump.
float coat_cm2(int cells, int fitting, int opposite, int void_or_fat) {
  const float folding = ramp(static_cast<float>(fitting) / static_cast<float>(cells), 0, 0.5F);
  return folding * folding * face_cm2 * static_cast<float>(fitting - 3 * opposite - 2 * void_or_fat);
}

/// Relative to the signal. The alternating sum over a cube of eight cells cancels nearly all anatomy.
float noise_of(const Field& image, const Region& tissue) {
  Region cubes = tissue;
  for (int axis = 0; axis < 3; ++axis) {
    Box next = image.box;
    ++next.first[axis];
    cubes = reframed(cubes, next) & cubes;
    cubes.box = image.box;
  }
  // Into the range where Quantiles is quick.
  constexpr float gain = 32;
  Field ratios(image.box);
  set_where(cubes, ratios,
            [at = image.values.data(), row = image.box.stride(1), plane = image.box.stride(2)](int i) {
              const float even = at[i] + at[i + 1 + row] + at[i + 1 + plane] + at[i + row + plane];
              const float odd = at[i + 1] + at[i + row] + at[i + plane] + at[i + 1 + row + plane];
              return gain * std::abs(even - odd) / (even + odd);
            });
  constexpr float median_of_normal = 0.6745F;
  return std::sqrt(8.0F) * Quantiles(ratios, cubes).at(0.5) / gain / median_of_normal;
}

/// The cells that are clearly brighter than air.
Region foreground(const Field& image) {
  // Weighting by intensity finds the level of typical tissue however much air there is.
  std::vector<Eigen::Array2d> of_planes(image.box.size[2]);
  share_out(image.box.size[2], [&](int z) {
    const auto lit = Eigen::ArrayXf::Map(&image[z * image.box.stride(2)], image.box.stride(2)).max(0);
    of_planes[z] = {lit.sum(), lit.sqrt().sum()};
  });
  const auto sums = std::accumulate(of_planes.begin(), of_planes.end(), Eigen::Array2d(0, 0));
  const auto level = static_cast<float>(sums[1] > 0 ? 0.4 * std::pow(sums[0] / sums[1], 2) : 0);
  return where(image.box, [&](int i) { return image[i] > level; });
}

}  // namespace

Region denoise(Field& image) {
  Region tissue = foreground(image);
  const float noise = noise_of(image, tissue);
  const float bearable = 0.055F;
  if (noise <= bearable) return tissue;
  // Blurring three axes scales the noise by about (1 - 2 side) cubed.
  image = blurred(image, std::min(0.25F, (1 - std::cbrt(bearable / noise)) / 2));
  return foreground(image);
}

WhiteMatter find_white_matter(const Field& image, const Region& foreground) {
  const Box box = bounds(foreground).grown(coat_reach);
  const Region tissue = reframed(foreground, box);
  const Field padded = extended(image, box);
  const Field mean = blurred(padded, 1.0F / 3);
  const Field square = blurred(tabulate<float>(box, [&](int i) { return padded[i] * padded[i]; }), 1.0F / 3);

  // How even white matter is depends on the noise, so every level is tried, up to where all tissues merge.
  constexpr std::array variations{0.025F, 0.035F, 0.05F, 0.07F, 0.1F};
  std::array<WhiteMatter, variations.size()> found;
  share_out(variations.size(), [&](int level) {
    WhiteMatter& best = found[level];
    const float limit = 1 + variations[level] * variations[level];
    const Region even = where(box, [&](int i) { return square[i] < limit * mean[i] * mean[i]; }) & tissue;
    for (const Part& patch : Parts(even).largest(8)) {
      const Coat coat = coat_of(patch, even, padded, mean);
      best.inverted_cm2 =
          std::max(best.inverted_cm2, coat_cm2(patch.cells, coat.brighter, coat.darker, coat.void_or_fat));
      const float area = coat_cm2(patch.cells, coat.darker, coat.brighter, coat.void_or_fat);
      if (area <= best.coat_cm2) continue;
      best.coat_cm2 = area;
      best.cells = Region(box);
      add(patch, best.cells);
    }
  });
  const float inverted = std::ranges::max_element(found, {}, &WhiteMatter::inverted_cm2)->inverted_cm2;
  WhiteMatter best = std::move(*std::ranges::max_element(found, {}, &WhiteMatter::coat_cm2));
  best.inverted_cm2 = inverted;
  return best;
}

}  // namespace mixel::extraction
