#include "model/bit_mask.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace mixel::model {

void sort_runs(std::vector<Run>& runs) {
  std::ranges::sort(runs, {}, [](const Run& run) { return std::tuple(run.z, run.y, run.first); });
}

BitMask BitMask::empty(const Grid& grid) {
  const std::array size{int(grid.size[0] + STRIP - 1) / STRIP, int(grid.size[1]), int(grid.size[2])};
  return {grid, {}, size, std::vector<std::uint16_t>(std::size_t(size[0]) * size[1] * size[2])};
}

bool BitMask::has(int x, int y, int z) const {
  const bool in_box = unsigned(x - first[0]) < unsigned(size[0] * STRIP) &&
                      unsigned(y - first[1]) < unsigned(size[1]) &&
                      unsigned(z - first[2]) < unsigned(size[2]);
  return in_box && (words[word_of(x, y, z)] >> x % STRIP & 1) != 0;
}

std::vector<Run> BitMask::runs(bool of_background) const {
  const int right = std::min(first[0] + size[0] * STRIP, int(grid.size[0]));
  std::vector<Run> found;
  const std::uint16_t* word = words.data();
  for (int z = first[2]; z < first[2] + size[2]; ++z) {
    for (int y = first[1]; y < first[1] + size[1]; ++y) {
      // A run begins or ends wherever a bit differs from the one before it.
      bool in_run = false;
      for (int x = first[0]; x < right; x += STRIP) {
        const unsigned bits = of_background ? ~*word++ : *word++;
        const unsigned in_grid = (1U << std::min(STRIP, right - x)) - 1;
        for (unsigned edges = (bits ^ (bits << 1 | unsigned{in_run})) & in_grid; edges != 0;
             edges &= edges - 1) {
          const int edge = x + std::countr_zero(edges);
          if (in_run) found.back().end = edge;
          if (!in_run) found.push_back({edge, right, y, z});
          in_run = !in_run;
        }
      }
    }
  }
  return found;
}

void BitMask::flip(std::span<const Run> runs) {
  for (const Run& run : runs) {
    for (int x = run.first; x < run.end; ++x) words[word_of(x, run.y, run.z)] ^= 1U << x % STRIP;
  }
}

std::vector<std::uint8_t> BitMask::voxels() const {
  std::vector<std::uint8_t> inside(grid.voxels());
  for (const Run& run : runs()) std::fill_n(&inside[run.index(run.first, grid)], run.end - run.first, 1);
  return inside;
}

}  // namespace mixel::model
