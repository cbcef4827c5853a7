#include "extraction/parts.hpp"

#include <algorithm>
#include <numeric>

namespace mixel::extraction {
namespace {

/// A region's runs, each with the first run of its part.
class LabelledRuns {
 public:
  explicit LabelledRuns(const Region& region) : rows_(region.box.size[1]) {
    const int planes = region.box.size[2];
    first_in_row_.resize(rows_ * planes + 1);
    share_out(planes, [&](int z) {
      region.for_each_run(z, [&](const Run& run) { ++first_in_row_[z * rows_ + run.y + 1]; });
    });
    std::partial_sum(first_in_row_.begin(), first_in_row_.end(), first_in_row_.begin());
    runs.resize(first_in_row_.back());
    roots.resize(runs.size());
    const auto label = [&](int first, int end) {
      for (int z = first; z < end; ++z) {
        int next = first_in_plane(z);
        region.for_each_run(z, [&](const Run& run) {
          roots[next] = next;
          runs[next++] = run;
        });
        for (int y = 1; y < rows_; ++y) join_rows(z * rows_ + y - 1, z * rows_ + y);
        if (z > first) join_planes(z);
      }
    };
    in_growing_slabs(planes, label, [&](int, int seam, int) { join_planes(seam); });
    for (int& root : roots) root = roots[root];
  }

  int first_in_plane(int z) const { return first_in_row_[z * rows_]; }

  Values<Run> runs;
  Values<int> roots;

 private:
  int root_of(int run) {
    while (roots[run] != run) run = roots[run] = roots[roots[run]];
    return run;
  }

  void join_rows(int row, int other) {
    for (int a = first_in_row_[row], b = first_in_row_[other];
         a < first_in_row_[row + 1] && b < first_in_row_[other + 1]; ++(runs[a].end < runs[b].end ? a : b)) {
      if (runs[a].first >= runs[b].end || runs[b].first >= runs[a].end) continue;
      const int root = root_of(a);
      const int other_root = root_of(b);
      roots[std::max(root, other_root)] = std::min(root, other_root);
    }
  }

  void join_planes(int upper) {
    for (int row = upper * rows_; row < (upper + 1) * rows_; ++row) join_rows(row - rows_, row);
  }

  int rows_;
  std::vector<int> first_in_row_;
};

}  // namespace

std::vector<Part> components(const Region& region, std::size_t most) {
  const LabelledRuns labelled(region);
  std::vector<int> cells(labelled.runs.size());
  std::vector<int> roots;
  for (int i = 0; i < std::ssize(cells); ++i) {
    cells[labelled.roots[i]] += labelled.runs[i].end - labelled.runs[i].first;
    if (labelled.roots[i] == i) roots.push_back(i);
  }
  std::vector<Part> parts(std::min(most, roots.size()));
  std::ranges::partial_sort(roots, roots.begin() + std::ssize(parts), {},
                            [&](int root) { return std::pair(-cells[root], root); });
  std::vector<Part*> part_of(cells.size());
  for (std::size_t k = 0; k < parts.size(); ++k) {
    parts[k].cells = cells[roots[k]];
    part_of[roots[k]] = &parts[k];
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (Part* const part = part_of[labelled.roots[i]]) part->runs.push_back(labelled.runs[i]);
  }
  return parts;
}

void add(const Part& part, Region& region) {
  for (const Run& run : part.runs) region.add(run);
}

Region largest_component(const Region& region) {
  Region largest(region.box);
  for (const Part& part : components(region, 1)) add(part, largest);
  return largest;
}

Region connected_to(const Region& region, const Region& seeds) {
  const LabelledRuns labelled(region);
  std::vector<std::uint8_t> seeded(labelled.runs.size());
  for (std::size_t i = 0; i < seeded.size(); ++i) {
    const Run& run = labelled.runs[i];
    std::uint8_t& part = seeded[labelled.roots[i]];
    if (part == 0 && seeds.next(run.y, run.z, run.first, true) < run.end) part = 1;
  }
  Region connected(region.box);
  share_out(region.box.size[2], [&](int z) {
    for (int i = labelled.first_in_plane(z); i < labelled.first_in_plane(z + 1); ++i) {
      if (seeded[labelled.roots[i]] != 0) connected.add(labelled.runs[i]);
    }
  });
  return connected;
}

Region filled(const Region& region) {
  const Box around = bounds(region).grown(1);
  Region corner(around);
  corner.add({0, 1, 0, 0});
  return reframed(complement(connected_to(complement(reframed(region, around)), corner)), region.box);
}

}  // namespace mixel::extraction
