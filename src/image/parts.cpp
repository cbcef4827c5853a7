#include "image/parts.hpp"

#include <algorithm>
#include <numeric>

namespace mixel::image {
namespace {

/// The runs of one value along the rows of a mask, joined into parts by union-find.
class Runs {
 public:
  struct Run {
    std::size_t row;
    std::size_t first;
    std::size_t end;
  };

  Runs(const std::vector<std::uint8_t>& mask, const Grid& grid, std::uint8_t value) {
    const std::size_t width = grid.size[0];
    for (std::size_t row = 0; row < grid.size[1] * grid.size[2]; ++row) {
      const std::uint8_t* const voxels = &mask[row * width];
      for (const auto* at = std::find(voxels, voxels + width, value); at != voxels + width;) {
        const auto* const end = std::find(at, voxels + width, 1 - value);
        parents_.push_back(all.size());
        all.push_back({row, std::size_t(at - voxels), std::size_t(end - voxels)});
        at = std::find(end, voxels + width, value);
      }
      row_starts_.push_back(all.size());
      if (row % grid.size[1] > 0) join_rows(row, row - 1);
      if (row >= grid.size[1]) join_rows(row, row - grid.size[1]);
    }
  }

  /// The number of the first run of that run's part.
  std::size_t part_of(std::size_t run) {
    while (parents_[run] != run) run = parents_[run] = parents_[parents_[run]];
    return run;
  }

  std::vector<Run> all;

 private:
  void join_rows(std::size_t row, std::size_t earlier) {
    for (std::size_t a = row_starts_[row], b = row_starts_[earlier];
         a < row_starts_[row + 1] && b < row_starts_[earlier + 1];) {
      if (all[a].first < all[b].end && all[b].first < all[a].end) {
        const auto [low, high] = std::minmax({part_of(a), part_of(b)});
        parents_[high] = low;
      }
      ++(all[a].end < all[b].end ? a : b);
    }
  }

  std::vector<std::size_t> parents_;
  std::vector<std::size_t> row_starts_{0};
};

void set(std::vector<std::uint8_t>& mask, const Grid& grid, const Runs::Run& run, std::uint8_t value) {
  std::fill_n(&mask[run.row * grid.size[0] + run.first], run.end - run.first, value);
}

}  // namespace

void keep_largest_part(std::vector<std::uint8_t>& mask, const Grid& grid) {
  Runs runs(mask, grid, 1);
  std::vector<std::size_t> sizes(runs.all.size());
  for (std::size_t i = 0; i < sizes.size(); ++i)
    sizes[runs.part_of(i)] += runs.all[i].end - runs.all[i].first;
  const std::size_t largest = std::ranges::max_element(sizes) - sizes.begin();
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (runs.part_of(i) != largest) set(mask, grid, runs.all[i], 0);
  }
}

void fill_holes(std::vector<std::uint8_t>& mask, const Grid& grid) {
  Runs runs(mask, grid, 0);
  std::vector<bool> open(runs.all.size());
  const auto is_outer = [&](std::size_t at, int axis) { return at == 0 || at + 1 == grid.size[axis]; };
  for (std::size_t i = 0; i < open.size(); ++i) {
    const auto& [row, first, end] = runs.all[i];
    if (first == 0 || end == grid.size[0] || is_outer(row % grid.size[1], 1) ||
        is_outer(row / grid.size[1], 2))
      open[runs.part_of(i)] = true;
  }
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (!open[runs.part_of(i)]) set(mask, grid, runs.all[i], 1);
  }
}

}  // namespace mixel::image
