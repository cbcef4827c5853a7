#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "../../cl_kernels/register/parameters.h"
#include "image/affine.hpp"
#include "image/trilinear.hpp"

namespace mixel::registration {

/// Cubic cells along the world's axes, from `low` up to `high`, and REACH more at each face.
Grid lattice(const image::Vector& low, const image::Vector& high, double cell_mm);

/// Evenly spaced places, in mm.
struct Line {
  image::Point start;
  image::Point step;

  image::Point at(int i) const { return start + step * static_cast<float>(i); }
};

/// How far each cell of a lattice moves. Beyond the lattice its faces go on.
class Level {
 public:
  /// x, y, z and a spare, in STEPS_PER_MM.
  using Shift = std::array<std::int16_t, 4>;

  Level(const Grid& lattice, std::vector<Shift> shifts);

  const Grid& lattice() const { return lattice_; }
  const std::vector<Shift>& shifts() const { return shifts_; }

  bool is_still() const { return still_; }

  /// These are in mm.
  bool contains(const image::Point& place) const { return cells_.contains(cell_of(place)); }
  image::Point shift_at(const image::Point& place) const {
    const auto steps = [first = shifts_.data()](int i) {
      return image::Point(first[i][0], first[i][1], first[i][2], first[i][3]);
    };
    return cells_.blend(steps, cell_of(place)) * (1 / STEPS_PER_MM);
  }
  /// One axis of that, at the places of a line from number `first` on.
  void shifts_along(const Line& line, int first, int axis, std::span<float> out) const;
  /// The range of those places that it contains.
  std::pair<int, int> crossing(const Line& line, int first, int end) const;

 private:
  image::Point cell_of(const image::Point& place) const { return (place - origin_) * cells_per_mm_; }

  Grid lattice_;
  std::vector<Shift> shifts_;
  bool still_;
  image::Trilinear cells_;
  image::Point origin_;
  float cells_per_mm_;
};

/// A level that moves nothing.
std::shared_ptr<const Level> still_level();

enum class Extent { whole, part };

/// A smooth motion of space. Copies share their levels.
struct Displacement {
  std::shared_ptr<const Level> whole = still_level();
  /// Null, or a finer level that overrules the whole where it reaches.
  std::shared_ptr<const Level> part;

  const Level& level_at(const image::Point& place) const {
    return part && part->contains(place) ? *part : *whole;
  }
  image::Point displaced(const image::Point& place) const {
    const Level& level = level_at(place);
    return level.is_still() ? place : place + level.shift_at(place);
  }
  void shifts_along(const Line& line, int first, int axis, std::span<float> out) const;
};

}  // namespace mixel::registration
