#include "extraction/parts.hpp"

#include <algorithm>
#include <numeric>

namespace mixel::extraction {

Parts::Parts(const Region& region) : box_(region.box), rows_(box_.size[1]) {
  const int planes = region.box.size[2];
  first_in_row_.resize(rows_ * planes + 1);
  share_out(planes, [&](int z) {
    region.for_each_run(z, [&](const Run& run) { ++first_in_row_[z * rows_ + run.y + 1]; });
  });
  std::partial_sum(first_in_row_.begin(), first_in_row_.end(), first_in_row_.begin());
  runs_.resize(first_in_row_.back());
  roots_.resize(runs_.size());
  const auto label = [&](int first, int end) {
    for (int z = first; z < end; ++z) {
      int next = first_in_plane(z);
      region.for_each_run(z, [&](const Run& run) {
        roots_[next] = next;
        runs_[next++] = run;
      });
      for (int y = 1; y < rows_; ++y) join_rows(z * rows_ + y - 1, z * rows_ + y);
      if (z > first) join_planes(z);
    }
  };
  in_growing_slabs(planes, label, [&](int, int seam, int) { join_planes(seam); });
  for (int& root : roots_) root = roots_[root];
}

int Parts::root_of(int run) {
  while (roots_[run] != run) run = roots_[run] = roots_[roots_[run]];
  return run;
}

void Parts::join_rows(int row, int other) {
  for (int a = first_in_row_[row], b = first_in_row_[other];
       a < first_in_row_[row + 1] && b < first_in_row_[other + 1]; ++(runs_[a].end < runs_[b].end ? a : b)) {
    if (runs_[a].first >= runs_[b].end || runs_[b].first >= runs_[a].end) continue;
    const int root = root_of(a);
    const int other_root = root_of(b);
    roots_[std::max(root, other_root)] = std::min(root, other_root);
  }
}

void Parts::join_planes(int upper) {
  for (int row = upper * rows_; row < (upper + 1) * rows_; ++row) join_rows(row - rows_, row);
}

std::vector<Part> Parts::largest(std::size_t most) const {
  std::vector<int> cells(runs_.size());
  std::vector<int> roots;
  for (int i = 0; i < std::ssize(cells); ++i) {
    cells[roots_[i]] += runs_[i].end - runs_[i].first;
    if (roots_[i] == i) roots.push_back(i);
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
    if (Part* const part = part_of[roots_[i]]) part->runs.push_back(runs_[i]);
  }
  return parts;
}

void add(const Part& part, Region& region) {
  for (const Run& run : part.runs) region.add(run);
}

Region largest_component(const Region& region) {
  Region largest(region.box);
  for (const Part& part : Parts(region).largest(1)) add(part, largest);
  return largest;
}

Region Parts::holding(const Region& seeds) const {
  std::vector<std::uint8_t> seeded(runs_.size());
  for (std::size_t i = 0; i < seeded.size(); ++i) {
    const Run& run = runs_[i];
    std::uint8_t& part = seeded[roots_[i]];
    if (part == 0 && seeds.next(run.y, run.z, run.first, true) < run.end) part = 1;
  }
  Region connected(box_);
  share_out(box_.size[2], [&](int z) {
    for (int i = first_in_plane(z); i < first_in_plane(z + 1); ++i) {
      if (seeded[roots_[i]] != 0) connected.add(runs_[i]);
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
