#include "registration/displacement.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/wide_vectors.hpp"

namespace mixel::registration {
namespace {

constexpr int at_once = 32;

/// image::Trilinear for a stretch of a line in cells, so that finding the corners vectorises.
MIXEL_WIDE_VECTORS std::array<float, at_once> blend_stretch(const Shift* shifts, const Grid& grid,
                                                            const Line& line, int first, int axis) {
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
    const Shift* const corner = &shifts[lowest[i]];
    const auto between = [&](float low, float high, int a) { return low + (high - low) * rests[a][i]; };
    const auto along_x = [&](int k) { return between(corner[k][axis], corner[k + 1][axis], 0); };
    const auto in_plane = [&](int k) { return between(along_x(k), along_x(k + row), 1); };
    blends[i] = between(in_plane(0), in_plane(plane), 2) * (1 / STEPS_PER_MM);
  }
  return blends;
}

DeviceImage host_copy(Queue& queue, const DeviceImage& level) {
  return compute::image_of(level.grid, queue.download<Shift>(level), level.type, level.channels);
}

}  // namespace

Grid lattice(const image::Vector& low, const image::Vector& high, double cell_mm) {
  std::array<std::size_t, 3> size{};
  for (int a = 0; a < 3; ++a) size[a] = std::lround((high[a] - low[a]) / cell_mm) + 1 + 2 * REACH;
  return image::grid_of(
      size, Eigen::Translation3d(low - image::Vector::Constant(REACH * cell_mm)) * Eigen::Scaling(cell_mm));
}

compute::Float16 lattice_pair(const Grid& first, const Grid& second) {
  compute::Float16 pair{};
  for (int k = 0; const Grid* grid : {&first, &second}) {
    for (int a = 0; a < 3; ++a) {
      pair[k + a] = static_cast<float>(image::voxel_to_world(*grid)(a, 3));
      pair[k + 4 + a] = static_cast<float>(grid->size[a]);
    }
    pair[k + 3] = static_cast<float>(1 / grid->spacing_mm[0]);
    k += 8;
  }
  return pair;
}

HostDisplacement::Level::Level(const DeviceImage& level)
    : image(level),
      shifts(level.values<Shift>().data()),
      cells(level.grid),
      origin(image::point_of(image::voxel_to_world(level.grid).translation())),
      cells_per_mm(static_cast<float>(1 / level.grid.spacing_mm[0])) {}

void HostDisplacement::Level::shifts_along(const Line& line, int first, int axis,
                                           std::span<float> out) const {
  const Line in_cells{cell_of(line.start), line.step * cells_per_mm};
  for (int done = 0; done < std::ssize(out); done += at_once) {
    std::copy_n(blend_stretch(shifts, image.grid, in_cells, first + done, axis).begin(),
                std::min<std::size_t>(at_once, out.size() - done), &out[done]);
  }
}

std::pair<int, int> HostDisplacement::Level::crossing(const Line& line, int first, int end) const {
  const image::Point start = cell_of(line.start);
  auto from = static_cast<float>(first);
  auto last = static_cast<float>(end - 1);
  for (int a = 0; a < 3; ++a) {
    const auto far_face = static_cast<float>(image.grid.size[a] - 1);
    const float step = line.step[a] * cells_per_mm;
    if (step == 0 && (start[a] < 0 || start[a] > far_face)) return {};
    if (step == 0) continue;
    const auto [entry, exit] = std::minmax({-start[a] / step, (far_face - start[a]) / step});
    from = std::max(from, std::ceil(entry));
    last = std::min(last, std::floor(exit));
  }
  if (from > last) return {};
  return {static_cast<int>(from), static_cast<int>(last) + 1};
}

HostDisplacement::HostDisplacement(const Displacement& displacement) {
  if (displacement.whole) whole_.emplace(displacement.whole);
  if (displacement.part) part_.emplace(displacement.part);
}

HostDisplacement::HostDisplacement(Queue& queue, const Displacement& displacement)
    : HostDisplacement({host_copy(queue, displacement.whole), host_copy(queue, displacement.part)}) {}

image::Point HostDisplacement::displaced(const image::Point& place) const {
  if (!whole_) return place;
  const Level& level = part_ && part_->cells.contains(part_->cell_of(place)) ? *part_ : *whole_;
  const auto steps = [&](int i) { return image::point_of(level.shifts[i]); };
  return place + level.cells.blend(steps, level.cell_of(place)) * (1 / STEPS_PER_MM);
}

Eigen::Matrix3f HostDisplacement::slopes_at(const image::Point& place) const {
  Eigen::Matrix3f slopes;
  for (int a = 0; a < 3; ++a) {
    const image::Point step = Eigen::Vector4f::Unit(a).array() * SLOPE_STEP_MM;
    slopes.col(a) = (displaced(place + step) - displaced(place - step)).head<3>() / (2 * SLOPE_STEP_MM);
  }
  return slopes;
}

image::Point HostDisplacement::source_of(const image::Point& target) const {
  image::Point guess = 2 * target - displaced(target);
  for (int step = 0; step < MOST_INVERTING_STEPS; ++step) {
    const Eigen::Vector3f miss = (target - displaced(guess)).head<3>();
    if (miss.norm() < INVERTED_WITHIN_MM) break;
    Eigen::Vector3f move = step < PLAIN_INVERTING_STEPS ? miss : slopes_at(guess).inverse() * miss;
    if (!move.allFinite()) move = miss;
    // The later steps are shorter, lest they circle around a kink.
    guess.head<3>() += move.array() * std::min(step < MOST_INVERTING_STEPS / 3 ? 1.0F : 0.5F,
                                               LONGEST_INVERTING_STEP_MM / move.norm());
  }
  return guess;
}

void HostDisplacement::shifts_along(const Line& line, int first, int axis, std::span<float> out) const {
  whole_.value().shifts_along(line, first, axis, out);
  if (!part_) return;
  const auto [from, to] = part_->crossing(line, first, first + static_cast<int>(out.size()));
  if (from < to) part_->shifts_along(line, from, axis, out.subspan(from - first, to - from));
}

}  // namespace mixel::registration
