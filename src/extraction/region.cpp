#include "extraction/region.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>

#include "support/pack_flags.hpp"

namespace mixel::extraction {
namespace {

using Word = Region::Word;
constexpr int word_bits = Region::word_bits;

/// Even the lightest passes are shared out, so that each plane stays in the cache of one core.
template <class Operation>
Region combined(const Region& a, const Region& b, Operation operation) {
  Region result = Region::unfilled(a.box);
  share_out(a.box.size[2], [&](int z) {
    std::transform(a.row(0, z), a.row(0, z + 1), b.row(0, z), result.row(0, z), operation);
    result.clear_spare_bits(z);
  });
  return result;
}

/// The 64 bits of a row from `first` on, with zeros beyond both ends.
Word bits_from(const Word* row, int row_words, int first) {
  const int word = first >> 6;
  const int shift = first & (word_bits - 1);
  const auto at = [&](int w) { return w >= 0 && w < row_words ? row[w] : 0; };
  return at(word) >> shift | (shift == 0 ? 0 : at(word + 1) << (word_bits - shift));
}

void copy_row(const Region& from, int from_y, int from_z, Region& to, int y, int z) {
  const Word* const in = from.row(from_y, from_z);
  Word* const out = to.row(y, z);
  const int shift = to.box.first[0] - from.box.first[0];
  for (int w = 0, words = to.row_words; w < words; ++w)
    out[w] = bits_from(in, from.row_words, shift + w * word_bits);
}

MIXEL_WIDE_VECTORS int count_bits(std::span<const Word> words) {
  int bits = 0;
  for (const Word word : words) bits += std::popcount(word);
  return bits;
}

/// Counting from a block's first cell.
struct Extremes {
  static constexpr int huge = std::numeric_limits<int>::max();
  Cell low{huge, huge, huge};
  Cell high{-1, -1, -1};

  void include(const Cell& from, const Cell& to) {
    for (int a = 0; a < 3; ++a) {
      low[a] = std::min(low[a], from[a]);
      high[a] = std::max(high[a], to[a]);
    }
  }
};

Extremes extremes_of(const Region& region, int z) {
  Extremes extremes;
  for (int y = 0; y < region.box.size[1]; ++y) {
    for (int w = 0, x = 0; w < region.row_words; ++w, x += word_bits) {
      if (const Word word = region.row(y, z)[w]; word != 0)
        extremes.include({x + std::countr_zero(word), y, z},
                         {x + word_bits - 1 - std::countl_zero(word), y, z});
    }
  }
  return extremes;
}

}  // namespace

Region Region::unfilled(const Box& block) {
  Region region;
  region.box = block;
  region.row_words = (block.size[0] + word_bits - 1) / word_bits;
  region.words.resize(region.plane_words() * block.size[2]);
  return region;
}

Region::Region(const Box& block, bool full) : Region(unfilled(block)) {
  share_out(box.size[2], [&](int z) {
    std::fill_n(row(0, z), plane_words(), full ? ~Word{0} : 0);
    if (full) clear_spare_bits(z);
  });
}

void Region::add(const Run& run) {
  Word* const bits = row(run.y, run.z);
  for (int x = run.first; x < run.end; x = (x / word_bits + 1) * word_bits)
    bits[x / word_bits] |= ~Word{0} >> std::max(word_bits - (run.end - x), 0) << x % word_bits;
}

void Region::set_plane(int z, const std::uint8_t* flags) {
  for (int y = 0; y < box.size[1]; ++y, flags += box.size[0]) {
    Word* const bits = row(y, z);
    for (int w = 0, count = row_words; w < count; ++w)
      bits[w] = support::pack_flags<Word>(flags + w * word_bits);
  }
  clear_spare_bits(z);
}

void Region::clear_spare_bits(int z) {
  if (box.size[0] % word_bits == 0) return;
  const Word used = (Word{1} << box.size[0] % word_bits) - 1;
  for (int y = 0; y < box.size[1]; ++y) row(y, z)[row_words - 1] &= used;
}

int count(const Region& region) { return count_bits(region.words); }

Region complement(const Region& region) {
  return combined(region, region, [](Word own, Word /*again*/) { return ~own; });
}

Region operator&(const Region& a, const Region& b) { return combined(a, b, std::bit_and()); }

Region operator|(const Region& a, const Region& b) { return combined(a, b, std::bit_or()); }

Region operator-(const Region& a, const Region& b) {
  return combined(a, b, [](Word own, Word other) { return own & ~other; });
}

Box bounds(const Region& region) {
  std::vector<Extremes> of_planes(region.box.size[2]);
  share_out(region.box.size[2], [&](int z) { of_planes[z] = extremes_of(region, z); });
  Extremes all;
  for (const Extremes& some : of_planes) all.include(some.low, some.high);
  Box box;
  for (int a = 0; a < 3 && all.high[a] >= 0; ++a) {
    box.first[a] = region.box.first[a] + all.low[a];
    box.size[a] = all.high[a] - all.low[a] + 1;
  }
  return box;
}

Region reframed(const Region& region, const Box& box) {
  Region result = Region::unfilled(box);
  const Cell& from = region.box.first;
  const Box common = box.within(region.box);
  share_out(box.size[2], [&](int plane) {
    std::fill_n(result.row(0, plane), result.plane_words(), 0);
    const int z = box.first[2] + plane;
    if (z < common.first[2] || z >= common.first[2] + common.size[2]) return;
    for (int y = common.first[1]; y < common.first[1] + common.size[1]; ++y)
      copy_row(region, y - from[1], z - from[2], result, y - box.first[1], plane);
    result.clear_spare_bits(plane);
  });
  return result;
}

Region extended(const Region& region, const Box& box) {
  Region result = Region::unfilled(box);
  const Box& from = region.box;
  const int before = from.first[0] - box.first[0];
  share_out(box.size[2], [&](int z) {
    for (int y = 0; y < box.size[1]; ++y) {
      const Cell near = from.nearest({box.first[0], box.first[1] + y, box.first[2] + z});
      copy_row(region, near[1] - from.first[1], near[2] - from.first[2], result, y, z);
      if (region.has({from.first[0], near[1], near[2]})) result.add({0, std::min(before, box.size[0]), y, z});
      if (region.has({from.first[0] + from.size[0] - 1, near[1], near[2]}))
        result.add({std::max(before + from.size[0], 0), box.size[0], y, z});
    }
    result.clear_spare_bits(z);
  });
  return result;
}

Field as_field(const Region& region) {
  Field field(region.box, 0);
  set_where(region, field, [](int) { return 1; });
  return field;
}

}  // namespace mixel::extraction
