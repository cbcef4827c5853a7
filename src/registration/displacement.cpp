#include "registration/displacement.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/wide_vectors.hpp"

namespace mixel::registration {
namespace {

constexpr int at_once = 32;

/// image::Trilinear for a stretch of a line in cells, so that finding the corners vectorises.
MIXEL_WIDE_VECTORS std::array<float, at_once> blend_stretch(const std::vector<Level::Shift>& shifts,
                                                            const Grid& grid, const Line& line, int first,
                                                            int axis) {
  std::array<int, at_once> lowest{};
  std::array<std::array<float, at_once>, 3> rests;
  for (int a = 2; a >= 0; --a) {
    const auto size = static_cast<int>(grid.size[a]);
    const float start = line.start[a];
    const float step = line.step[a];
    for (int i = 0; i < at_once; ++i) {
      const float within = std::min(std::max(start + step * float(first + i), 0.0F), float(size - 1));
      const int below = std::min(static_cast<int>(within), size - 2);
      rests[a][i] = within - float(below);
      lowest[i] = lowest[i] * size + below;
    }
  }
  const auto row = static_cast<int>(grid.size[0]);
  const auto plane = static_cast<int>(grid.size[0] * grid.size[1]);
  std::array<float, at_once> blends;
  for (int i = 0; i < at_once; ++i) {
    const Level::Shift* const corner = &shifts[lowest[i]];
    const auto between = [&](float low, float high, int a) { return low + (high - low) * rests[a][i]; };
    const auto along_x = [&](int k) { return between(corner[k][axis], corner[k + 1][axis], 0); };
    const auto in_plane = [&](int k) { return between(along_x(k), along_x(k + row), 1); };
    blends[i] = between(in_plane(0), in_plane(plane), 2) * (1 / STEPS_PER_MM);
  }
  return blends;
}

}  // namespace

Grid lattice(const image::Vector& low, const image::Vector& high, double cell_mm) {
  std::array<std::size_t, 3> size{};
  for (int a = 0; a < 3; ++a) size[a] = std::lround((high[a] - low[a]) / cell_mm) + 1 + 2 * REACH;
  return image::grid_of(
      size, Eigen::Translation3d(low - image::Vector::Constant(REACH * cell_mm)) * Eigen::Scaling(cell_mm));
}

Level::Level(const Grid& lattice, std::vector<Shift> shifts)
    : lattice_(lattice),
      shifts_(std::move(shifts)),
      still_(std::ranges::all_of(shifts_, [](const Shift& shift) { return shift == Shift{}; })),
      cells_(lattice),
      origin_(image::point_of(image::voxel_to_world(lattice).translation())),
      cells_per_mm_(static_cast<float>(1 / lattice.spacing_mm[0])) {}

void Level::shifts_along(const Line& line, int first, int axis, std::span<float> out) const {
  const Line in_cells{cell_of(line.start), line.step * cells_per_mm_};
  for (int done = 0; done < std::ssize(out); done += at_once) {
    std::copy_n(blend_stretch(shifts_, lattice_, in_cells, first + done, axis).begin(),
                std::min<std::size_t>(at_once, out.size() - done), &out[done]);
  }
}

std::pair<int, int> Level::crossing(const Line& line, int first, int end) const {
  const image::Point start = cell_of(line.start);
  auto from = static_cast<float>(first);
  auto last = static_cast<float>(end - 1);
  for (int a = 0; a < 3; ++a) {
    const auto far_face = static_cast<float>(lattice_.size[a] - 1);
    const float step = line.step[a] * cells_per_mm_;
    if (step == 0 && (start[a] < 0 || start[a] > far_face)) return {};
    if (step == 0) continue;
    const auto [entry, exit] = std::minmax({-start[a] / step, (far_face - start[a]) / step});
    from = std::max(from, std::ceil(entry));
    last = std::min(last, std::floor(exit));
  }
  if (from > last) return {};
  return {static_cast<int>(from), static_cast<int>(last) + 1};
}

void Displacement::shifts_along(const Line& line, int first, int axis, std::span<float> out) const {
  whole->shifts_along(line, first, axis, out);
  if (!part) return;
  const auto [from, to] = part->crossing(line, first, first + static_cast<int>(out.size()));
  if (from < to) part->shifts_along(line, from, axis, out.subspan(from - first, to - from));
}

std::shared_ptr<const Level> still_level() {
  return std::make_shared<const Level>(Grid{{2, 2, 2}}, std::vector<Level::Shift>(8));
}

}  // namespace mixel::registration
