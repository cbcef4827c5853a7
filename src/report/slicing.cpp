#include "report/slicing.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace mixel::report {
namespace {

constexpr double margin_mm = 10;

struct Extent {
  int first = 0;
  int last = 0;
};

/// The voxel axis that lies nearest to each world axis.
std::array<int, 3> nearest_voxel_axes(const io::Geometry& geometry) {
  const auto alignment = [&](const std::array<int, 3>& order) {
    double sum = 0;
    for (int w = 0; w < 3; ++w)
      sum += std::abs(geometry.affine()[w][order[w]]) / geometry.grid().spacing_mm[order[w]];
    return sum;
  };
  std::array order{0, 1, 2};
  std::array best = order;
  while (std::next_permutation(order.begin(), order.end())) {
    if (alignment(order) > alignment(best)) best = order;
  }
  return best;
}

/// The box around the labelled voxels; the whole volume if there are none.
std::array<Extent, 3> labelled_box(const Grid& grid, const std::vector<std::uint8_t>& labels,
                                   const Slicer::Filter& filter) {
  const auto [nx, ny, nz] = grid.size;
  const std::vector<std::uint8_t> blank(nx);
  std::vector<std::uint8_t> kept(nx);
  std::array<int, 3> first{static_cast<int>(nx), static_cast<int>(ny), static_cast<int>(nz)};
  std::array<int, 3> last{-1, -1, -1};
  for (std::size_t row = 0; row < ny * nz; ++row) {
    const std::uint8_t* voxels = labels.data() + row * nx;
    if (std::memcmp(voxels, blank.data(), nx) == 0) continue;
    if (filter) {
      filter({voxels, nx}, kept.data());
      if (kept == blank) continue;
      voxels = kept.data();
    }
    // A row is only searched where it might widen the box.
    while (std::memcmp(voxels, blank.data(), first[0]) != 0) --first[0];
    while (std::memcmp(voxels + last[0] + 1, blank.data(), nx - 1 - last[0]) != 0) ++last[0];
    for (const int axis : {1, 2}) {
      const int position = static_cast<int>(axis == 1 ? row % ny : row / ny);
      first[axis] = std::min(first[axis], position);
      last[axis] = std::max(last[axis], position);
    }
  }
  std::array<Extent, 3> box;
  for (int i = 0; i < 3; ++i) {
    box[i] = last[i] < 0 ? Extent{0, static_cast<int>(grid.size[i]) - 1} : Extent{first[i], last[i]};
  }
  return box;
}

}  // namespace

std::vector<float> gather(const Slice& slice, const VoxelMap& map, const std::vector<std::uint8_t>& wanted) {
  std::vector<float> pixels(wanted.size());
  // Each read has its price, so a row that lies along the map's is read whole.
  const std::ptrdiff_t step = std::abs(slice.column_step);
  std::vector<float> row(step <= 4 ? (slice.width - 1) * step + 1 : 0);
  for (int y = 0, i = 0; y < slice.height; ++y) {
    const auto first = std::min(slice.voxel(0, y), slice.voxel(slice.width - 1, y));
    if (!row.empty()) map.read(first, row.size(), row.data());
    for (int x = 0; x < slice.width; ++x, ++i) {
      if (wanted[i] != 0 && row.empty()) map.read(slice.voxel(x, y), 1, &pixels[i]);
      if (wanted[i] != 0 && !row.empty()) pixels[i] = row[slice.voxel(x, y) - first];
    }
  }
  return pixels;
}

Slicer::Slicer(const io::Geometry& geometry, const std::vector<std::uint8_t>& labels, const Filter& filter) {
  const Grid& grid = geometry.grid();
  const std::array<Extent, 3> box = labelled_box(grid, labels, filter);
  const std::array<std::size_t, 3> strides{1, grid.size[0], grid.size[0] * grid.size[1]};
  const std::array<int, 3> nearest = nearest_voxel_axes(geometry);
  for (int w = 0; w < 3; ++w) {
    const int v = nearest[w];
    const auto& row = geometry.affine()[w];
    WorldAxis& axis = axes_[w];
    axis = {.size = static_cast<int>(grid.size[v]),
            .spacing_mm = grid.spacing_mm[v],
            .stride = static_cast<std::ptrdiff_t>(strides[v]),
            .first = box[v].first,
            .last = box[v].last,
            .brain_centre_mm = row[3],
            .step_mm = std::abs(row[v])};
    for (int i = 0; i < 3; ++i) axis.brain_centre_mm += row[i] * (box[i].first + box[i].last) / 2;
    if (row[v] >= 0) continue;
    corner_ += (axis.size - 1) * axis.stride;
    axis.stride = -axis.stride;
    axis.first = axis.size - 1 - box[v].last;
    axis.last = axis.size - 1 - box[v].first;
  }
}

std::vector<Slice> Slicer::slices(Plane plane, int count, int max_pixels) const {
  const WorldAxis& normal = axes_.at(static_cast<std::size_t>(plane));
  const int depth = normal.last - normal.first + 1;
  std::vector<Slice> list(std::min(count, depth));
  for (int i = 0; i < std::ssize(list); ++i) {
    list[i] = slice_at(normal.first + (i + 1) * depth / (std::ssize(list) + 1), plane, max_pixels);
  }
  return list;
}

int Slicer::level_of(std::size_t voxel, Plane plane) const {
  const WorldAxis& axis = axes_.at(static_cast<std::size_t>(plane));
  const auto stored = static_cast<int>(voxel / std::abs(axis.stride) % axis.size);
  return axis.stride > 0 ? stored : axis.size - 1 - stored;
}

std::array<double, 2> Slicer::place_in(const Slice& slice, std::size_t voxel, Plane plane) const {
  const auto pixels = [&](Plane cut, std::ptrdiff_t step) {
    const double levels_per_pixel =
        static_cast<double>(step) / axes_.at(static_cast<std::size_t>(cut)).stride;
    return (level_of(voxel, cut) - level_of(slice.top_left, cut)) / levels_per_pixel + 0.5;
  };
  return {pixels(plane == Plane::sagittal ? Plane::coronal : Plane::sagittal, slice.column_step),
          pixels(plane == Plane::axial ? Plane::coronal : Plane::axial, slice.row_step)};
}

Slice Slicer::slice_at(int level, Plane plane, int max_pixels) const {
  struct Sampling {
    int start, step, count;
  };
  const auto sample = [&](const WorldAxis& axis) {
    const int margin = static_cast<int>(std::min<double>(margin_mm / axis.spacing_mm, axis.size));
    const int start = std::max(0, axis.first - margin);
    const int length = std::min(axis.size - 1, axis.last + margin) - start + 1;
    const int step = (length + max_pixels - 1) / max_pixels;
    return Sampling{start + (length - 1) % step / 2, step, (length + step - 1) / step};
  };
  const WorldAxis& normal = axes_.at(static_cast<std::size_t>(plane));
  const WorldAxis& across = axes_[plane == Plane::sagittal ? 1 : 0];
  const WorldAxis& up = axes_[plane == Plane::axial ? 1 : 2];
  const Sampling columns = sample(across);
  const Sampling rows = sample(up);
  const int top = rows.start + (rows.count - 1) * rows.step;
  return {
      .width = columns.count,
      .height = rows.count,
      .pixel_width_mm = columns.step * across.spacing_mm,
      .pixel_height_mm = rows.step * up.spacing_mm,
      .position_mm = normal.brain_centre_mm + (level - (normal.first + normal.last) / 2.0) * normal.step_mm,
      .top_left = corner_ + level * normal.stride + columns.start * across.stride + top * up.stride,
      .column_step = columns.step * across.stride,
      .row_step = -rows.step * up.stride};
}

}  // namespace mixel::report
