#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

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
  /// The first cell of each row.
  Box rows() const { return {first, {std::min(size[0], 1), size[1], size[2]}}; }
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
struct Volume {
  Box box;
  std::vector<T> values;

  Volume() = default;
  explicit Volume(const Box& block, T fill = {}) : box(block), values(block.cells(), fill) {}

  int cells() const { return static_cast<int>(values.size()); }
  T& operator[](int i) { return values[i]; }
  const T& operator[](int i) const { return values[i]; }
};

using Field = Volume<float>;
/// A set of cells: 1 for a member, else 0.
using Region = Volume<std::uint8_t>;

/// The volume whose cell `i` is `value(i)`.
template <class T, class Value>
Volume<T> tabulate(const Box& box, Value value) {
  Volume<T> result(box);
  // Nothing can alias a local buffer, so the compiler is free to vectorise.
  constexpr int batch = 512;
  std::array<T, batch> buffer{};
  for (int start = 0; start < result.cells(); start += batch) {
    const int length = std::min(batch, result.cells() - start);
    for (int i = 0; i < length; ++i) buffer[i] = static_cast<T>(value(start + i));
    std::copy_n(buffer.begin(), length, &result[start]);
  }
  return result;
}

template <class Test>
Region where(const Box& box, Test test) {
  return tabulate<std::uint8_t>(box, test);
}

/// The same values on another block, with zeros where there were none.
template <class T>
Volume<T> reframed(const Volume<T>& volume, const Box& box) {
  Volume<T> result(box);
  const Box common = box.within(volume.box);
  const int length = common.size[0];
  common.rows().for_each([&](int, const Cell& cell) {
    std::copy_n(&volume[volume.box.index(cell)], length, &result[box.index(cell)]);
  });
  return result;
}

/// The same values on another block, with the nearest where there were none.
template <class T>
Volume<T> extended(const Volume<T>& volume, const Box& box) {
  Volume<T> result(box);
  const Box& from = volume.box;
  const auto nearest = [&](int axis, int position) {
    return std::clamp(position - from.first[axis], 0, from.size[axis] - 1);
  };
  box.rows().for_each([&](int row, const Cell& cell) {
    const T* const in = &volume[nearest(1, cell[1]) * from.stride(1) + nearest(2, cell[2]) * from.stride(2)];
    T* const out = &result[row * box.size[0]];
    for (int x = 0; x < box.size[0]; ++x) out[x] = in[nearest(0, cell[0] + x)];
  });
  return result;
}

/// The value that `share` of the values lie below; 0 if there are none.
inline float quantile(std::vector<float> values, double share) {
  if (values.empty()) return 0;
  const auto rank =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), rank, values.end());
  return *rank;
}

inline std::vector<float> values_in(const Field& field, const Region& region) {
  std::vector<float> values;
  for (int i = 0; i < field.cells(); ++i)
    if (region[i]) values.push_back(field[i]);
  return values;
}

/// 0 at `from`, 1 at `to`, linear between them and level beyond.
inline float ramp(float value, float from, float to) {
  return std::min(std::max((value - from) / (to - from), 0.0F), 1.0F);
}

}  // namespace mixel::extraction
