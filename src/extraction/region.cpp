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

template <class Operation>
Region combined(Region a, const Region& b, Operation operation) {
  std::ranges::transform(a.words, b.words, a.words.begin(), operation);
  return a;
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

}  // namespace

Region::Region(const Box& block, bool full)
    : box(block),
      row_words((block.size[0] + word_bits - 1) / word_bits),
      words(plane_words() * block.size[2], full ? ~Word{0} : 0) {
  if (full) clear_spare_bits();
}

void Region::add(const Run& run) {
  Word* const bits = row(run.y, run.z);
  for (int x = run.first; x < run.end; x = (x / word_bits + 1) * word_bits)
    bits[x / word_bits] |= ~Word{0} >> std::max(word_bits - (run.end - x), 0) << x % word_bits;
}

void Region::set_row(int y, int z, const std::uint8_t* flags) {
  for (int w = 0; w < row_words; ++w) row(y, z)[w] = support::pack_flags<Word>(flags + w * word_bits);
}

void Region::clear_spare_bits() {
  if (box.size[0] % word_bits == 0) return;
  const Word used = (Word{1} << box.size[0] % word_bits) - 1;
  for (std::size_t last = row_words - 1; last < words.size(); last += row_words) words[last] &= used;
}

int count(const Region& region) { return count_bits(region.words); }

Region complement(Region region) {
  for (Word& word : region.words) word = ~word;
  region.clear_spare_bits();
  return region;
}

Region operator&(Region a, const Region& b) { return combined(std::move(a), b, std::bit_and()); }

Region operator|(Region a, const Region& b) { return combined(std::move(a), b, std::bit_or()); }

Region operator-(Region a, const Region& b) {
  return combined(std::move(a), b, [](Word own, Word other) { return own & ~other; });
}

Box bounds(const Region& region) {
  constexpr int huge = std::numeric_limits<int>::max();
  Cell low{huge, huge, huge};
  Cell high{-1, -1, -1};
  const Box rows{{}, {region.row_words, region.box.size[1], region.box.size[2]}};
  rows.for_each([&](int i, const Cell& at) {
    const Word word = region.words[i];
    if (word == 0) return;
    const int x = at[0] * word_bits;
    low = {std::min(low[0], x + std::countr_zero(word)), std::min(low[1], at[1]), std::min(low[2], at[2])};
    high = {std::max<int>(high[0], x + std::bit_width(word) - 1), std::max(high[1], at[1]), at[2]};
  });
  Box box;
  for (int a = 0; a < 3 && high[a] >= 0; ++a) {
    box.first[a] = region.box.first[a] + low[a];
    box.size[a] = high[a] - low[a] + 1;
  }
  return box;
}

Region reframed(const Region& region, const Box& box) {
  Region result(box);
  const Cell& from = region.box.first;
  const Box common = box.within(region.box);
  share_out(common.size[2], [&](int plane) {
    const int z = common.first[2] + plane;
    for (int y = common.first[1]; y < common.first[1] + common.size[1]; ++y)
      copy_row(region, y - from[1], z - from[2], result, y - box.first[1], z - box.first[2]);
  });
  result.clear_spare_bits();
  return result;
}

Region extended(const Region& region, const Box& box) {
  Region result(box);
  const Box& from = region.box;
  const int before = from.first[0] - box.first[0];
  box.rows().for_each([&](int, const Cell& cell) {
    const Cell near = from.nearest(cell);
    const int y = cell[1] - box.first[1];
    const int z = cell[2] - box.first[2];
    copy_row(region, near[1] - from.first[1], near[2] - from.first[2], result, y, z);
    if (region.has({from.first[0], near[1], near[2]})) result.add({0, std::min(before, box.size[0]), y, z});
    if (region.has({from.first[0] + from.size[0] - 1, near[1], near[2]}))
      result.add({std::max(before + from.size[0], 0), box.size[0], y, z});
  });
  result.clear_spare_bits();
  return result;
}

Field as_field(const Region& region) {
  Field field(region.box, 0);
  set_where(region, field, [](int) { return 1; });
  return field;
}

}  // namespace mixel::extraction
