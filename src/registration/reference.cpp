#include "registration/reference.hpp"

#include <algorithm>
#include <cmath>

#include <utility>
#include "image/volume.hpp"

namespace mixel::registration {
namespace {

using image::Vector;
using Cell = Eigen::Vector3i;
using Quad = Eigen::Vector4d;

class Cells {
 public:
  explicit Cells(const Grid& grid) : size_(int(grid.size[0]), int(grid.size[1]), int(grid.size[2])) {}

  int count() const { return size_.prod(); }
  int stride(int axis) const { return size_.head(axis).prod(); }
  Cell cell(int i) const { return {i % size_[0], i / size_[0] % size_[1], i / stride(2)}; }
  bool is_free(int i, int first_axis = 0) const {
    const Cell at = cell(i);
    return ((at.array() >= REACH) && (at.array() < size_.array() - REACH)).tail(3 - first_axis).all();
  }
  Vector nearest_within(const Vector& place) const {
    return place.cwiseMax(0).cwiseMin(size_.cast<double>() - Vector::Ones());
  }

  /// The trilinear interpolation of `value(index)` or, with `derived` 0 to 2, its derivative along that axis.
  template <class Value, class Read>
  Value at(const Vector& place, Value sum, Read value, int derived = -1) const {
    const Vector within = nearest_within(place);
    const Cell corner = within.cast<int>().cwiseMin(size_ - Cell::Constant(2));
    for (int k = 0; k < 8; ++k) {
      double weight = 1;
      int index = 0;
      for (int a = 0; a < 3; ++a) {
        const int high = k >> a & 1;
        const double rest = within[a] - corner[a];
        weight *= a == derived ? 2 * high - 1 : (high == 1 ? rest : 1 - rest);
        index += (corner[a] + high) * stride(a);
      }
      sum += weight * value(index);
    }
    return sum;
  }

 private:
  Cell size_;
};

/// What is not 0 lies in the free cells, and only there is the result of use.
std::vector<Quad> blurred(std::vector<Quad> values, const Cells& cells, const BlurWeights& weights) {
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Quad> sums(values.size(), Quad::Zero());
    for (int i = 0; i < cells.count(); ++i) {
      if (!cells.is_free(i)) continue;
      for (int t = -REACH; t <= REACH; ++t)
        sums[i] += double{weights[std::abs(t)]} * values[i + t * cells.stride(axis)];
    }
    values = std::move(sums);
  }
  return values;
}

/// The rounds of deform(), step by step.
class Deforming {
 public:
  Deforming(const DeviceImage& fixed, const DeviceImage& moving, const HostDisplacement& start)
      : fixed_(fixed.values<float>()),
        moving_(moving.values<float>()),
        cells_(fixed.grid),
        cell_mm_(fixed.grid.spacing_mm[0]),
        means_(cells_.count()),
        differences_(cells_.count()) {
    image::for_each_voxel(fixed.grid, [&](std::size_t /*index*/, const Vector& world) {
      const image::Point place = image::point_of(world);
      field_.emplace_back((start.displaced(place) - place).head<3>().cast<double>() / cell_mm_);
    });
    advance(std::vector<Quad>(field_.size(), Quad::Zero()));
  }

  void find_offsets() {
    offsets_ =
        blurred(where_known([&](int i) { return Quad(differences_[i], 1, 0, 0); }), cells_, offset_window);
  }

  /// Each cell's step is the damped least-squares shift of the window around it (Lucas and Kanade 1981).
  void step() {
    const auto force = [&](int i) {
      const double residual = differences_[i] - offsets_[i][0] / offsets_[i][1];
      Vector slope;
      for (int a = 0; a < 3; ++a)
        slope[a] = (means_[i + cells_.stride(a)] - means_[i - cells_.stride(a)]) / 2;
      return (Quad() << slope * residual, slope.squaredNorm() + RESIDUAL_DAMPING * residual * residual)
          .finished();
    };
    advance(blurred(where_known(force), cells_, step_window));
  }

  void store(const Deformed& found) const {
    for (int i = 0; i < cells_.count(); ++i) {
      for (int a = 0; a < 3; ++a)
        found.shifts.values<Shift>()[i][a] =
            std::lround(std::clamp(field_[i][a] * cell_mm_ * STEPS_PER_MM, -32767.0, 32767.0));
      found.warped.values<float>()[i] =
          cells_.is_free(i) ? static_cast<float>(means_[i] - differences_[i] / 2) : NAN;
    }
  }

 private:
  /// Composes the steps with the field (Vercauteren et al. 2009), to first order, and relaxes it.
  void advance(const std::vector<Quad>& forces) {
    const std::vector<Vector> before = field_;
    for (int i = 0; i < cells_.count(); ++i) {
      const Vector step = forces[i].head<3>() * (STEP_GAIN / (forces[i][3] + LEAST_STRUCTURE));
      for (int a = 0; a < 3 && cells_.is_free(i); ++a) {
        const Vector& low = before[i - cells_.stride(a)];
        const Vector& high = before[i + cells_.stride(a)];
        const double relaxation = std::min<double>(RELAXATION + std::abs(step[a]) / 2, MOST_RELAXATION);
        field_[i] +=
            step[a] * (Vector::Unit(a) + (high - low) / 2) + relaxation * (low + high - 2 * before[i]);
      }
      const double warped =
          cells_.at(cells_.cell(i).cast<double>() + field_[i], 0.0, [&](int k) { return moving_[k]; });
      differences_[i] = fixed_[i] - warped;
      means_[i] = std::isnan(differences_[i]) ? warped : warped + differences_[i] / 2;
    }
  }

  template <class Value>
  std::vector<Quad> where_known(Value value) const {
    std::vector<Quad> values(field_.size(), Quad::Zero());
    for (int i = 0; i < cells_.count(); ++i) {
      if (cells_.is_free(i) && !std::isnan(differences_[i])) values[i] = value(i);
    }
    return values;
  }

  std::span<const float> fixed_;
  std::span<const float> moving_;
  Cells cells_;
  double cell_mm_;
  std::vector<Vector> field_;
  std::vector<double> means_;
  std::vector<double> differences_;
  std::vector<Quad> offsets_;
};

}  // namespace

Products products_plainly(const Points& points, const DeviceImage& volume, const image::Affine& to_cell) {
  const Cells cells(volume.grid);
  Products sums(TERMS * TERMS);
  for (std::size_t p = 0; p < points.count; ++p) {
    const auto value = [values = volume.values<float>()](int i) { return values[i]; };
    const auto column = [&, columns = points.columns.values<float>()](int k) {
      return columns[(p / ITEMS_PER_BLOCK * POINT_COLUMNS + k) * ITEMS_PER_BLOCK + p % ITEMS_PER_BLOCK];
    };
    const Quad point(column(0), column(1), column(2), 1);
    const Vector place = to_cell * point.head<3>();
    std::array<double, TERMS> terms{};
    terms[ONE_TERM] = 1;
    terms[SAMPLE_TERM] = cells.at(place, 0.0, value);
    if (place != cells.nearest_within(place) || std::isnan(terms[SAMPLE_TERM])) continue;
    Vector slope;
    for (int a = 0; a < 3; ++a) slope[a] = cells.at(place, 0.0, value, a);
    slope = to_cell.linear().transpose() * slope;
    for (int k = 0; k < MOTION_TERMS; ++k) terms[k] = slope[k / 4] * point[k % 4];
    for (int k = 0; k < FEATURES; ++k) terms[MOTION_TERMS + k] = column(3 + k);
    for (int i = 0; i < TERMS; ++i) {
      for (int j = 0; j < TERMS; ++j) sums[i * TERMS + j] += terms[i] * terms[j];
    }
  }
  return sums;
}

void deform_plainly(const DeviceImage& fixed, const DeviceImage& moving, const Displacement& start,
                    int rounds, const Deformed& found, const CancelToken& cancel) {
  Deforming deforming(fixed, moving, HostDisplacement(start));
  for (int round = 0; round < rounds; ++round) {
    cancel.throw_if_cancelled();
    if (round % rounds_per_offset == 0) deforming.find_offsets();
    deforming.step();
  }
  deforming.store(found);
}

void warp_plainly(const model::Layout& layout, const Warp& warp, const CancelToken& cancel) {
  const HostDisplacement displacement(warp.displacement);
  const image::Trilinear cells(warp.maps.grid);
  const image::PointMap from_voxel(warp.from_voxel);
  const image::PointMap to_cell(image::voxel_to_world(warp.maps.grid).inverse());
  const image::PointMap to_fine(image::voxel_to_world(warp.fine_grid).inverse());
  const Cells fine(warp.fine_grid);
  const auto maps = warp.maps.values<std::array<std::uint8_t, BYTE_MAPS>>();
  const auto values = ops::packed_values<std::uint8_t>(warp.values);
  const auto nearest = ops::packed_values<std::int32_t>(warp.nearest);
  for (std::size_t s = 0; s < layout.strips.size(); ++s) {
    cancel.throw_if_cancelled();
    const model::Strip& strip = layout.strips[s];
    for (int lane = 0; lane < STRIP; ++lane) {
      const image::Point place =
          displacement.displaced(from_voxel(image::Point(float(strip.x + lane), strip.y, strip.z, 0)));
      std::array<long, BYTE_MAPS> sums{};
      cells.around(to_cell(place), [&](int index, float weight) {
        const long rounded = std::lround(weight * WHOLE_WEIGHT);
        for (int map = 0; map < values.maps(); ++map) sums[map] += rounded * maps[index][map];
      });
      for (int map = 0; map < values.maps(); ++map) values.strip(s, map)[lane] = (sums[map] + 128) / 256;
      if (!warp.nearest) continue;
      const Cell cell =
          fine.nearest_within(to_fine(place).head<3>().cast<double>()).array().round().cast<int>();
      nearest.strip(s)[lane] = 2 * cell.dot(Cell(1, fine.stride(1), fine.stride(2))) + (place[0] > 0 ? 1 : 0);
    }
  }
}

}  // namespace mixel::registration
