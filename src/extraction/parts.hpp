#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "extraction/region.hpp"

// The parts into which a region falls, where cells are joined by their faces.
namespace mixel::extraction {

struct Part {
  /// In memory order.
  std::vector<Run> runs;
  int cells = 0;
};

class Parts {
 public:
  explicit Parts(const Region& region);

  /// The largest first.
  std::vector<Part> largest(std::size_t most = std::numeric_limits<std::size_t>::max()) const;
  /// Those that hold a member of `seeds`, which is on the same block.
  Region holding(const Region& seeds) const;

 private:
  int first_in_plane(int z) const { return first_in_row_[z * rows_]; }
  int root_of(int run);
  void join_rows(int row, int other);
  void join_planes(int upper);

  Box box_;
  int rows_;
  std::vector<int> first_in_row_;
  Values<Run> runs_;
  /// For each run, the first of its part.
  Values<int> roots_;
};

void add(const Part& part, Region& region);
Region largest_component(const Region& region);
inline Region connected_to(const Region& region, const Region& seeds) { return Parts(region).holding(seeds); }
/// The region with all that it shuts off from the faces of the block.
Region filled(const Region& region);

}  // namespace mixel::extraction
