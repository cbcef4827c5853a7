#include "registration/reference.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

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

/// The rounds of Work::deform, step by step.
class Deforming {
 public:
  Deforming(const ImagePair& images, const Displacement& start)
      : images_(images),
        cells_(images.fixed.grid),
        cell_mm_(images.fixed.grid.spacing_mm[0]),
        means_(cells_.count()),
        differences_(cells_.count()) {
    image::for_each_voxel(images.fixed.grid, [&](std::size_t /*index*/, const Vector& world) {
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

  std::shared_ptr<const Level> level() const {
    std::vector<Level::Shift> shifts(field_.size());
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      for (int a = 0; a < 3; ++a)
        shifts[i][a] = std::lround(std::clamp(field_[i][a] * cell_mm_ * STEPS_PER_MM, -32767.0, 32767.0));
    }
    return std::make_shared<const Level>(images_.fixed.grid, std::move(shifts));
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
      const double warped = cells_.at(cells_.cell(i).cast<double>() + field_[i], 0.0,
                                      [&](int k) { return images_.moving.values[k]; });
      differences_[i] = images_.fixed.values[i] - warped;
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

  const ImagePair& images_;
  Cells cells_;
  double cell_mm_;
  std::vector<Vector> field_;
  std::vector<double> means_;
  std::vector<double> differences_;
  std::vector<Quad> offsets_;
};

class ReferenceRegistration final : public Work {
 public:
  explicit ReferenceRegistration(const CancelToken& cancel) : cancel_(cancel) {}

  void set_points(const Points& points, const image::Volume& volume) override {
    points_ = &points;
    volume_ = &volume;
  }

  std::vector<Products> products(std::span<const image::Affine> affines) override {
    std::vector<Products> all;
    for (const image::Affine& affine : affines) all.push_back(products_of(affine));
    return all;
  }

  std::shared_ptr<const Level> deform(const ImagePair& images, const Displacement& start, Extent /*extent*/,
                                      int rounds) override {
    Deforming deforming(images, start);
    for (int round = 0; round < rounds; ++round) {
      cancel_.throw_if_cancelled();
      if (round % rounds_per_offset == 0) deforming.find_offsets();
      deforming.step();
    }
    return deforming.level();
  }

  void warp(const Warp& warp) override {
    const image::Trilinear cells(warp.maps->grid);
    const image::PointMap from_voxel(warp.from_voxel);
    const image::PointMap to_cell(image::voxel_to_world(warp.maps->grid).inverse());
    const image::PointMap to_fine(image::voxel_to_world(warp.fine_grid).inverse());
    const Cells fine(warp.fine_grid);
    const int maps = warp.map_count();
    for (std::size_t i = 0; i < warp.runs.size() * RUN; ++i) {
      if (i % RUN == 0) cancel_.throw_if_cancelled();
      const image::Point voxel = image::point_of(warp.runs[i / RUN]) + image::Point(float(i % RUN), 0, 0, 0);
      const image::Point place = warp.displacement.displaced(from_voxel(voxel));
      std::array<long, BYTE_MAPS> sums{};
      cells.around(to_cell(place), [&](int index, float weight) {
        const long rounded = std::lround(weight * WHOLE_WEIGHT);
        for (int map = 0; map < maps; ++map) sums[map] += rounded * warp.maps->cells[index][map];
      });
      for (int map = 0; map < maps; ++map)
        warp.values[(i / RUN * maps + map) * RUN + i % RUN] = (sums[map] + 128) / 256;
      if (warp.nearest.empty()) continue;
      const Cell cell =
          fine.nearest_within(to_fine(place).head<3>().cast<double>()).array().round().cast<int>();
      warp.nearest[i] = 2 * cell.dot(Cell(1, fine.stride(1), fine.stride(2))) + (place[0] > 0 ? 1 : 0);
    }
  }

 private:
  Products products_of(const image::Affine& point_to_cell) const {
    cancel_.throw_if_cancelled();
    const Cells cells(volume_->grid);
    const auto value = [&](int i) { return volume_->values[i]; };
    Products sums(TERMS * TERMS);
    for (std::size_t p = 0; p < points_->places.size(); ++p) {
      const Quad point = points_->places[p].cast<double>();
      const Vector place = point_to_cell * point.head<3>();
      std::array<double, TERMS> terms{};
      terms[ONE_TERM] = 1;
      terms[SAMPLE_TERM] = cells.at(place, 0.0, value);
      if (place != cells.nearest_within(place) || std::isnan(terms[SAMPLE_TERM])) continue;
      Vector slope;
      for (int a = 0; a < 3; ++a) slope[a] = cells.at(place, 0.0, value, a);
      slope = point_to_cell.linear().transpose() * slope;
      for (int k = 0; k < MOTION_TERMS; ++k) terms[k] = slope[k / 4] * point[k % 4];
      std::ranges::copy(points_->features[p], &terms[MOTION_TERMS]);
      for (int i = 0; i < TERMS; ++i) {
        for (int j = 0; j < TERMS; ++j) sums[i * TERMS + j] += terms[i] * terms[j];
      }
    }
    return sums;
  }

  CancelToken cancel_;
  const Points* points_ = nullptr;
  const image::Volume* volume_ = nullptr;
};

}  // namespace

std::unique_ptr<Work> reference_work(const CancelToken& cancel) {
  return std::make_unique<ReferenceRegistration>(cancel);
}

}  // namespace mixel::registration
