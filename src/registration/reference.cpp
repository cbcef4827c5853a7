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
  Deforming(const ImagePair& images, const std::vector<image::Point>& start)
      : images_(images), cells_(images.fixed.grid), means_(start.size()), differences_(start.size()) {
    for (const image::Point& shift : start) field_.emplace_back(shift.head<3>().cast<double>());
  }

  void relax_and_compare() {
    const std::vector<Vector> before = field_;
    for (int i = 0; i < cells_.count(); ++i) {
      for (int a = 0; a < 3 && cells_.is_free(i); ++a)
        field_[i] += double{RELAXATION} *
                     (before[i - cells_.stride(a)] + before[i + cells_.stride(a)] - 2 * before[i]);
      const double warped = cells_.at(cells_.cell(i).cast<double>() + field_[i], 0.0,
                                      [&](int k) { return images_.moving.values[k]; });
      differences_[i] = images_.fixed.values[i] - warped;
      means_[i] = std::isnan(differences_[i]) ? warped : warped + differences_[i] / 2;
    }
  }

  void find_offsets() {
    offsets_ =
        blurred(where_known([&](int i) { return Quad(differences_[i], 1, 0, 0); }), cells_, offset_window);
  }

  /// Each cell's step is the damped least-squares shift of the window around it (Lucas and Kanade 1981), and
  /// is composed with the field (Vercauteren et al. 2009).
  void step() {
    const auto force = [&](int i) {
      const double residual = differences_[i] - offsets_[i][0] / offsets_[i][1];
      Vector slope;
      for (int a = 0; a < 3; ++a)
        slope[a] = (means_[i + cells_.stride(a)] - means_[i - cells_.stride(a)]) / 2;
      return (Quad() << slope * residual, slope.squaredNorm() + RESIDUAL_DAMPING * residual * residual)
          .finished();
    };
    const std::vector<Quad> forces = blurred(where_known(force), cells_, step_window);
    const std::vector<Vector> before = field_;
    for (int i = 0; i < cells_.count(); ++i) {
      if (!cells_.is_free(i)) continue;
      const Vector step = forces[i].head<3>() * (STEP_GAIN / (forces[i][3] + LEAST_STRUCTURE));
      field_[i] = cells_.at(cells_.cell(i).cast<double>() + step, step, [&](int k) { return before[k]; });
    }
  }

  const std::vector<Vector>& field() const { return field_; }

 private:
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

  Products products(const image::Affine& point_to_cell) override {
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

  void deform(const ImagePair& images, int rounds, std::vector<image::Point>& field) override {
    Deforming deforming(images, field);
    for (int round = 0; round < rounds; ++round) {
      cancel_.throw_if_cancelled();
      deforming.relax_and_compare();
      if (round % rounds_per_offset == 0) deforming.find_offsets();
      deforming.step();
    }
    deforming.relax_and_compare();
    std::ranges::transform(deforming.field(), field.begin(), image::point_of<Vector>);
  }

 private:
  CancelToken cancel_;
  const Points* points_ = nullptr;
  const image::Volume* volume_ = nullptr;
};

}  // namespace

std::unique_ptr<Work> reference_work(const CancelToken& cancel) {
  return std::make_unique<ReferenceRegistration>(cancel);
}

}  // namespace mixel::registration
