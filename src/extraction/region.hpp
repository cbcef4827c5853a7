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
  Values<Word> words;

  Region() = default;
  explicit Region(const Box& block, bool full = false);
  /// With undefined words, for the threads that are to fill its planes.
  static Region unfilled(const Box& block);

  int plane_words() const { return row_words * box.size[1]; }
  Word* row(int y, int z) { return words.data() + (z * box.size[1] + y) * row_words; }
  const Word* row(int y, int z) const { return words.data() + (z * box.size[1] + y) * row_words; }
  /// Of a cell in the block.
  bool has(const Cell& cell) const {
    const int x = cell[0] - box.first[0];
    return (row(cell[1] - box.first[1], cell[2] - box.first[2])[x / word_bits] >> x % word_bits & 1) != 0;
  }
  void add(const Run& run);
  /// From a byte a cell, and a word's more, that are each 0 or 1.
  void set_plane(int z, const std::uint8_t* flags);
  void clear_spare_bits(int z);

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

/// Calls `visit(index)` for the members in those planes, in memory order.
template <class Visit>
void for_each_cell(const Region& region, int first_plane, int end_plane, Visit visit) {
  for (int z = first_plane; z < end_plane; ++z) {
    region.for_each_run(z, [&](const Run& run) {
      for (int i = index_of(run, region.box), x = run.first; x < run.end; ++x, ++i) visit(i);
    });
  }
}

/// The cells for whose index `test` holds. Several threads may call it at once.
template <class Test>
Region where(const Box& box, Test test) {
  Region region = Region::unfilled(box);
  share_out(box.size[2], [&](int z) {
    Values<std::uint8_t> flags(box.stride(2) + Region::word_bits);
    fill_with(flags.data(), z * box.stride(2), box.stride(2), test);
    std::fill_n(flags.rbegin(), Region::word_bits, 0);
    region.set_plane(z, flags.data());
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
Region complement(const Region& region);
/// Of two regions on one block.
Region operator&(const Region& a, const Region& b);
Region operator|(const Region& a, const Region& b);
Region operator-(const Region& a, const Region& b);
/// The smallest block that holds the region; it has no cells if the region has none.
Box bounds(const Region& region);
/// As for a Volume.
Region reframed(const Region& region, const Box& box);
Region extended(const Region& region, const Box& box);
/// 1 for a member, else 0.
Field as_field(const Region& region);

}  // namespace mixel::extraction
