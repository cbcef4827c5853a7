#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "extraction/crew.hpp"
#include "support/unfilled.hpp"
#include "support/wide_vectors.hpp"

namespace mixel::extraction {

/// The edge of the cubic cells on which a brain is extracted.
constexpr float cell_mm = 2;
constexpr float face_cm2 = cell_mm * cell_mm / 100;
constexpr float cell_ml = cell_mm * cell_mm * cell_mm / 1000;

using Cell = std::array<int, 3>;

/// A block of cells. All blocks of one image share one lattice, whose cell 0 is the first in the field of
/// view.
struct Box {
  Cell first{};
  Cell size{};

  int cells() const { return size[0] * size[1] * size[2]; }
  int index(const Cell& cell) const {
    return cell[0] - first[0] + size[0] * (cell[1] - first[1] + size[1] * (cell[2] - first[2]));
  }
  Cell cell(int i) const {
    return {first[0] + i % size[0], first[1] + i / size[0] % size[1], first[2] + i / (size[0] * size[1])};
  }
  int stride(int axis) const { return axis == 0 ? 1 : size[0] * (axis == 1 ? 1 : size[1]); }
  /// Index offsets of the six neighbours; step `k ^ 1` undoes step `k`.
  std::array<int, 6> steps() const { return {-1, 1, -stride(1), stride(1), -stride(2), stride(2)}; }
  Cell nearest(Cell cell) const {
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = std::clamp(cell[axis], first[axis], first[axis] + size[axis] - 1);
    return cell;
  }
  Box grown(int margin) const {
    return {{first[0] - margin, first[1] - margin, first[2] - margin},
            {size[0] + 2 * margin, size[1] + 2 * margin, size[2] + 2 * margin}};
  }
  Box within(const Box& other) const {
    Box common;
    for (int axis = 0; axis < 3; ++axis) {
      common.first[axis] = std::max(first[axis], other.first[axis]);
      const int end = std::min(first[axis] + size[axis], other.first[axis] + other.size[axis]);
      common.size[axis] = std::max(0, end - common.first[axis]);
    }
    return common;
  }

  /// Calls `visit(index, cell)` in memory order.
  template <class Visit>
  void for_each(Visit visit) const {
    int i = 0;
    for (int z = first[2]; z < first[2] + size[2]; ++z)
      for (int y = first[1]; y < first[1] + size[1]; ++y)
        for (int x = first[0]; x < first[0] + size[0]; ++x) visit(i++, Cell{x, y, z});
  }
};

template <class T>
using Values = std::vector<T, support::Unfilled<T>>;

template <class T>
struct Volume {
  Box box;
  Values<T> values;

  Volume() = default;
  /// With undefined values.
  explicit Volume(const Box& block) : box(block), values(block.cells()) {}
  Volume(const Box& block, T fill) : Volume(block) {
    share_out(box.size[2], [&](int z) { std::fill_n(plane(z), box.stride(2), fill); });
  }

  int cells() const { return static_cast<int>(values.size()); }
  T* plane(int z) { return values.data() + z * box.stride(2); }
  T& operator[](int i) { return values[i]; }
  const T& operator[](int i) const { return values[i]; }
};

using Field = Volume<float>;

/// Stores `value(i)` for `count` indices from `first` on. It must not read what is stored.
template <class T, class Value>
MIXEL_WIDE_VECTORS void fill_with(T* __restrict out, int first, int count, Value value) {
  for (int i = 0; i < count; ++i) out[i] = static_cast<T>(value(first + i));
}

/// The volume whose cell `i` is `value(i)`. Several threads may call it at once.
template <class T, class Value>
Volume<T> tabulate(const Box& box, Value value) {
  Volume<T> result(box);
  share_out(box.size[2], [&](int z) { fill_with(result.plane(z), z * box.stride(2), box.stride(2), value); });
  return result;
}

/// The same values on another block, with the nearest where there were none.
template <class T>
Volume<T> extended(const Volume<T>& volume, const Box& box) {
  Volume<T> result(box);
  const Box& from = volume.box;
  const int before = std::clamp(from.first[0] - box.first[0], 0, box.size[0]);
  const int common = box.within(from).size[0];
  share_out(box.size[2], [&](int z) {
    for (int y = 0; y < box.size[1]; ++y) {
      const T* const in =
          &volume[from.index(from.nearest({box.first[0], box.first[1] + y, box.first[2] + z}))];
      T* out = result.plane(z) + y * box.size[0];
      out = std::copy_n(in, common, std::fill_n(out, before, in[0]));
      std::fill_n(out, box.size[0] - before - common, in[std::max(common - 1, 0)]);
    }
  });
  return result;
}

/// 0 at `from`, 1 at `to`, linear between them and level beyond.
inline float ramp(float value, float from, float to) {
  return std::min(std::max((value - from) / (to - from), 0.0F), 1.0F);
}

}  // namespace mixel::extraction
