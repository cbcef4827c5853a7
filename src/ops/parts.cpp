#include "ops/parts.hpp"

#include <algorithm>
#include <numeric>

#include "image/affine.hpp"

namespace mixel::ops {
namespace {

using model::Run;

/// A union-find, in which each set is named by its first member.
class Forest {
 public:
  explicit Forest(std::size_t members) : parents_(members) { std::iota(parents_.begin(), parents_.end(), 0); }

  std::size_t root_of(std::size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(std::size_t a, std::size_t b) {
    const auto [low, high] = std::minmax({root_of(a), root_of(b)});
    parents_[high] = low;
  }

 private:
  std::vector<std::size_t> parents_;
};

/// Joins each run with those that it overlaps in the row that lies `dy` and `dz` away, which is an earlier
/// one. Runs that are less than `gap` apart along x overlap too.
void join_rows(const std::vector<Run>& runs, int dy, int dz, int gap, Forest& forest) {
  for (std::size_t own = 0, first = 0; own < runs.size(); ++own) {
    const Run& run = runs[own];
    const std::pair row(run.z + dz, run.y + dy);
    const auto row_of = [&](std::size_t i) { return std::pair(runs[i].z, runs[i].y); };
    while (row_of(first) < row || (row_of(first) == row && runs[first].end + gap <= run.first)) ++first;
    for (std::size_t other = first; row_of(other) == row && runs[other].first < run.end + gap; ++other)
      forest.join(own, other);
  }
}

}  // namespace

std::vector<Part> parts_of(const std::vector<Run>& runs, const Grid& grid, Touching touching) {
  const std::array<int, 3> steps =
      touching == Touching::by_thin_faces ? image::thin_steps(grid) : std::array{1, 1, 1};
  std::vector<Run> pieces;
  // Across thick slices along x, each voxel is a run of its own.
  for (const Run& run : runs) {
    for (int x = run.first; x < run.end && steps[0] == 0; ++x) pieces.push_back({x, x + 1, run.y, run.z});
  }
  const std::vector<Run>& all = steps[0] == 0 ? pieces : runs;

  Forest forest(all.size());
  const int gap = touching == Touching::by_corners ? 1 : 0;
  if (steps[1] != 0) join_rows(all, -1, 0, gap, forest);
  for (int dy = -gap; dy <= gap && steps[2] != 0; ++dy) join_rows(all, dy, -1, gap, forest);

  std::vector<Part> parts;
  std::vector<std::size_t> numbers(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::size_t root = forest.root_of(i);
    if (root == i) numbers[i] = parts.size();
    if (root == i) parts.emplace_back();
    parts[numbers[root]].push_back(all[i]);
  }
  return parts;
}

std::size_t voxels_in(const Part& part) {
  std::size_t voxels = 0;
  for (const Run& run : part) voxels += run.end - run.first;
  return voxels;
}

std::vector<Part> large_parts(const model::BitMask& mask, double least_ml) {
  std::vector<Part> parts = parts_of(mask.runs(), mask.grid, Touching::by_faces);
  std::erase_if(parts, [&](const Part& part) {
    return static_cast<double>(voxels_in(part)) * mask.grid.voxel_ml() < least_ml;
  });
  return parts;
}

Part keep_largest_part(model::BitMask& mask) {
  Part largest;
  std::size_t most = 0;
  for (Part& part : parts_of(mask.runs(), mask.grid, Touching::by_faces)) {
    if (const std::size_t voxels = voxels_in(part); voxels > most) {
      most = voxels;
      part.swap(largest);
    }
    mask.flip(part);
  }
  return largest;
}

void fill_holes(model::BitMask& mask) {
  const auto& size = mask.grid.size;
  const auto is_outer = [&](const Run& run) {
    return std::min({run.first, run.y, run.z}) == 0 || run.end == int(size[0]) || run.y + 1 == int(size[1]) ||
           run.z + 1 == int(size[2]);
  };
  for (const Part& part : parts_of(mask.runs(/*of_background=*/true), mask.grid, Touching::by_faces)) {
    if (std::ranges::none_of(part, is_outer)) mask.flip(part);
  }
}

}  // namespace mixel::ops
