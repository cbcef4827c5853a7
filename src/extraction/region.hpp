#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "extraction/volume.hpp"

namespace mixel::extraction {

/// Cells that follow each other along x. All four count from the block's first cell.
struct Run {
  int first;
  int end;
  int y;
  int z;
};

/// A set of a block's cells, a bit each. A row is whole words, and their spare bits are 0.
struct Region {
  using Word = std::uint64_t;
  static constexpr int word_bits = 64;

  Box box;
  int row_words = 0;
  std::vector<Word> words;

  Region() = default;
  explicit Region(const Box& block, bool full = false);

  int plane_words() const { return row_words * box.size[1]; }
  Word* row(int y, int z) { return words.data() + (z * box.size[1] + y) * row_words; }
  const Word* row(int y, int z) const { return words.data() + (z * box.size[1] + y) * row_words; }
  /// Of a cell in the block.
  bool has(const Cell& cell) const {
    const int x = cell[0] - box.first[0];
    return (row(cell[1] - box.first[1], cell[2] - box.first[2])[x / word_bits] >> x % word_bits & 1) != 0;
  }
  void add(const Run& run);
  /// Sets a row from bytes that are 0 or 1, and 0 from its end up to a whole word.
  void set_row(int y, int z, const std::uint8_t* flags);
  void clear_spare_bits();

  /// The first x from `from` on at which the row's bit is `member`, or else the row's length.
  int next(int y, int z, int from, bool member) const {
    const Word* const bits = row(y, z);
    const Word flip = member ? 0 : ~Word{0};
    Word ahead = ~Word{0} << from % word_bits;
    for (int w = from / word_bits; w < row_words; ++w, ahead = ~Word{0}) {
      if (const Word found = (bits[w] ^ flip) & ahead; found != 0)
        return w * word_bits + std::countr_zero(found);
    }
    return box.size[0];
  }

  /// Calls `visit(Run)` for the longest runs of members in a plane, in memory order.
  template <class Visit>
  void for_each_run(int z, Visit visit) const {
    for (int y = 0; y < box.size[1]; ++y) {
      for (int first = next(y, z, 0, true); first < box.size[0];) {
        const int end = next(y, z, first, false);
        visit(Run{first, end, y, z});
        first = next(y, z, end, true);
      }
    }
  }

  bool operator==(const Region& other) const { return words == other.words; }
};

/// The index in the block of a run's first cell.
inline int index_of(const Run& run, const Box& box) {
  return (run.z * box.size[1] + run.y) * box.size[0] + run.first;
}

/// The cells for whose index `test` holds. Several threads may call it at once.
template <class Test>
Region where(const Box& box, Test test) {
  Region region(box);
  share_out(box.size[2], [&](int z) {
    std::vector<std::uint8_t> flags(region.row_words * Region::word_bits);
    for (int y = 0; y < box.size[1]; ++y) {
      fill_with(flags.data(), index_of({0, 0, y, z}, box), box.size[0], test);
      region.set_row(y, z, flags.data());
    }
  });
  return region;
}

/// Sets each member's cell `i` of a volume on the same block to `value(i)`.
template <class T, class Value>
void set_where(const Region& region, Volume<T>& volume, Value value) {
  share_out(region.box.size[2], [&](int z) {
    region.for_each_run(z, [&](const Run& run) {
      const int first = index_of(run, region.box);
      fill_with(&volume[first], first, run.end - run.first, value);
    });
  });
}

/// Calls `visit(cell, axis, sign)` for each face between a cell of the run and one that is not in the region.
/// The run is one of the region's longest, and does not touch the block's faces.
template <class Visit>
void for_each_face(const Run& run, const Region& region, Visit visit) {
  const auto cell_at = [&, first = region.box.first](int x) {
    return Cell{first[0] + x, first[1] + run.y, first[2] + run.z};
  };
  visit(cell_at(run.first), 0, -1);
  visit(cell_at(run.end - 1), 0, 1);
  for (const int axis : {1, 2}) {
    for (const int sign : {-1, 1}) {
      const int y = run.y + (axis == 1 ? sign : 0);
      const int z = run.z + (axis == 2 ? sign : 0);
      for (int x = region.next(y, z, run.first, false); x < run.end; x = region.next(y, z, x + 1, false))
        visit(cell_at(x), axis, sign);
    }
  }
}

int count(const Region& region);
Region complement(Region region);
/// Of two regions on one block.
Region operator&(Region a, const Region& b);
Region operator|(Region a, const Region& b);
Region operator-(Region a, const Region& b);
/// The smallest block that holds the region; it has no cells if the region has none.
Box bounds(const Region& region);
/// As for a Volume.
Region reframed(const Region& region, const Box& box);
Region extended(const Region& region, const Box& box);
/// 1 for a member, else 0.
Field as_field(const Region& region);

}  // namespace mixel::extraction
