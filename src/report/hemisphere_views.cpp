#include "report/hemisphere_views.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "image/affine.hpp"
#include "image/trilinear.hpp"
#include "support/thickness_colours.hpp"

namespace mixel::report {
namespace {

constexpr float view_pixel_mm = 0.6F;
/// A bound for headers with absurd voxel sizes. An adult's brain takes about 300.
constexpr int most_view_pixels = 400;
/// Thickness is kept in a byte.
constexpr float steps_in_a_mm = 40;

/// What a structure is to the picture of a hemisphere.
enum class Layer : std::uint8_t { absent, core, by_fraction };

/// FreeSurfer's codes, for the left and the right.
std::array<Layer, 256> layers_of(std::size_t side) {
  constexpr std::array<std::array<int, 2>, 2> white_and_cortex{{{2, 3}, {41, 42}}};
  // The ventricles, the deep nuclei and the hippocampus fill the hemisphere, so that no ray looks into it.
  constexpr std::array<std::array<int, 10>, 2> core{
      {{4, 5, 10, 11, 12, 13, 17, 18, 26, 28}, {43, 44, 49, 50, 51, 52, 53, 54, 58, 60}}};
  std::array<Layer, 256> layers{};
  for (const int code : white_and_cortex.at(side)) layers.at(code) = Layer::by_fraction;
  for (const int code : core.at(side)) layers.at(code) = Layer::core;
  return layers;
}

/// Where a hemisphere's voxels lie.
struct VoxelBox {
  Eigen::Array3i first = Eigen::Array3i::Constant(std::numeric_limits<int>::max());
  Eigen::Array3i last = Eigen::Array3i::Constant(-1);
  /// The middle of each row's ends. They are enough to tell the way from one hemisphere to the other.
  image::Vector sum = image::Vector::Zero();
  double weight = 0;
  /// Those ends themselves, which bound the hemisphere in any direction.
  std::vector<image::Vector> ends;

  image::Vector centre() const { return sum / weight; }
};

VoxelBox box_of_side(const Result& result, std::size_t side) {
  const std::array layers = layers_of(side);
  const auto [nx, ny, nz] = result.grid.size;
  const auto is_in = [&](std::uint8_t code) { return layers[code] != Layer::absent; };
  const std::vector<std::uint8_t> blank(nx);
  VoxelBox box;
  for (std::size_t row = 0; row < ny * nz; ++row) {
    const std::uint8_t* codes = &result.anatomy.value().labels[row * nx];
    if (std::memcmp(codes, blank.data(), nx) == 0) continue;
    const std::uint8_t* first = std::find_if(codes, codes + nx, is_in);
    if (first == codes + nx) continue;
    const std::uint8_t* last = codes + nx - 1;
    while (!is_in(*last)) --last;
    for (const std::uint8_t* end : {first, last}) {
      const Eigen::Array3i voxel(int(end - codes), int(row % ny), int(row / ny));
      box.first = box.first.min(voxel);
      box.last = box.last.max(voxel);
      box.sum += double(last - first + 1) * box.ends.emplace_back(voxel.cast<double>());
      box.weight += double(last - first + 1);
    }
  }
  return box;
}

/// One hemisphere as two small volumes, with an empty voxel all around.
class Hemisphere {
 public:
  Hemisphere(const Result& result, std::size_t side, const VoxelBox& box)
      : origin_(box.first - 1),
        size_(box.last - box.first + 3),
        white_(size_.prod()),
        thickness_(size_.prod()) {
    const Anatomy& anatomy = result.anatomy.value();
    const std::array layers = layers_of(side);
    const std::size_t length = size_[0] - 2;
    std::vector<float> shares(length);
    std::vector<float> mm(length);
    for (int z = box.first[2]; z <= box.last[2]; ++z) {
      for (int y = box.first[1]; y <= box.last[1]; ++y) {
        const std::size_t from = (z * result.grid.size[1] + y) * result.grid.size[0] + box.first[0];
        const std::size_t to = index_of(Eigen::Array3i(box.first[0], y, z) - origin_);
        result.fractions.at(2).read(from, length, shares.data());
        anatomy.thickness.value().map.read(from, length, mm.data());
        // A lesion's code tells no side, so it goes with what comes before it in the row.
        bool is_within = false;
        for (std::size_t x = 0; x < length; ++x) {
          const std::uint8_t code = anatomy.labels[from + x];
          if (code != lesion_code) is_within = layers[code] != Layer::absent;
          if (layers[code] == Layer::by_fraction) {
            white_[to + x] = byte_of(255 * shares[x]);
            thickness_[to + x] = byte_of(steps_in_a_mm * mm[x]);
          } else if (layers[code] == Layer::core || (code == lesion_code && is_within)) {
            white_[to + x] = 255;
          }
        }
      }
    }
    trilinear_ =
        image::Trilinear(Grid{{std::size_t(size_[0]), std::size_t(size_[1]), std::size_t(size_[2])}});
  }

  /// The scan's voxel at which its own begin. The places below are in its own.
  image::Vector origin() const { return origin_.cast<double>(); }

  /// Where a ray first meets the surface. It goes by `step`, and only forwards from `start`.
  std::optional<image::Point> cast(const image::Point& start, const image::Point& step) const {
    float enter = 0;
    float leave = INFINITY;
    for (int a = 0; a < 3; ++a) {
      const float pace = std::abs(step[a]) > 1e-6F ? step[a] : 1e-6F;
      const auto [low, high] = std::minmax({-start[a] / pace, (float(size_[a] - 1) - start[a]) / pace});
      enter = std::max(enter, low);
      leave = std::min(leave, high);
    }
    if (!(enter < leave)) return std::nullopt;
    image::Point place = start + enter * step;
    for (int left = int(leave - enter); left > 0; --left, place += step) {
      // Most steps are through empty voxels, which need no interpolation.
      if (white_[index_of((place.head<3>() + 0.5F).cast<int>().min(size_ - 1))] == 0) continue;
      const float inside = white_at(place);
      if (inside < surface_level) continue;
      const float outside = std::min(white_at(place - step), surface_level - 1);
      return place - step * (inside - surface_level) / (inside - outside);
    }
    return std::nullopt;
  }

  float white_at(const image::Point& place) const {
    return trilinear_.blend([this](int i) { return float(white_[i]); }, place);
  }

  /// Adds the thickness around a place to `sums[0]`, and the weight of the voxels that have one to `sums[1]`.
  void add_thickness(const image::Point& place, Eigen::Array2f& sums) const {
    trilinear_.around(place, [&](int i, float weight) {
      if (thickness_[i] > 0) sums += weight * Eigen::Array2f(float(thickness_[i]) / steps_in_a_mm, 1);
    });
  }

 private:
  /// A little under half, so that the thin white matter in a gyrus's crown stays whole.
  static constexpr float surface_level = 0.35F * 255;

  static std::uint8_t byte_of(float value) {
    return value > 0 ? std::uint8_t(std::min(value + 0.5F, 255.0F)) : 0;
  }
  std::size_t index_of(const Eigen::Array3i& voxel) const {
    return (std::size_t(voxel[2]) * size_[1] + voxel[1]) * size_[0] + voxel[0];
  }

  Eigen::Array3i origin_;
  Eigen::Array3i size_;
  std::vector<std::uint8_t> white_;
  std::vector<std::uint8_t> thickness_;
  image::Trilinear trilinear_;
};

Eigen::Array3f colour_of_thickness(float mm) {
  const std::uint32_t rgb = support::thickness_rgb(mm);
  return {float(rgb >> 16), float(rgb >> 8 & 255), float(rgb & 255)};
}

/// The shaded colour of a place on the surface. `axes` are a millimetre to the right, down and away.
Eigen::Array3f shade_at(const Hemisphere& hemisphere, const image::Point& place,
                        const std::array<image::Point, 3>& axes) {
  // Differences over 2.4 mm smooth the voxels' steps away.
  constexpr float reach_mm = 1.2F;
  Eigen::Vector3f normal;
  for (int a = 0; a < 3; ++a)
    normal[a] =
        hemisphere.white_at(place - reach_mm * axes[a]) - hemisphere.white_at(place + reach_mm * axes[a]);
  normal.normalize();
  const image::Point outwards = normal[0] * axes[0] + normal[1] * axes[1] + normal[2] * axes[2];
  Eigen::Array2f sums = Eigen::Array2f::Zero();
  for (const float mm : {0.7F, 1.7F}) hemisphere.add_thickness(place + mm * outwards, sums);
  const Eigen::Array3f colour =
      sums[1] > 0.1F ? colour_of_thickness(sums[0] / sums[1]) : Eigen::Array3f(150, 150, 150);
  const Eigen::Vector3f to_light(-0.25F, -0.4F, -0.88F);
  return colour * (0.3F + 0.7F * std::clamp(normal.dot(to_light), 0.0F, 1.0F));
}

/// `to_voxels` takes millimetres to the right, down and away from the top left corner into the hemisphere.
void draw_hemisphere(const Hemisphere& hemisphere, const image::Affine& to_voxels, float pixel_mm,
                     HemisphereView& view) {
  const image::PointMap start_of(to_voxels);
  std::array<image::Point, 3> axes;
  for (int a = 0; a < 3; ++a) axes.at(a) = image::point_of(to_voxels.linear().col(a));
  const image::Point step = 0.8F * axes[2] / axes[2].abs().maxCoeff();
  view.pixels.resize(std::size_t{3} * view.width * view.height);
  std::uint8_t* pixel = view.pixels.data();
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x, pixel += 3) {
      const auto hit = hemisphere.cast(start_of(pixel_mm * image::Point(float(x), float(y), 0, 0)), step);
      if (hit)
        Eigen::Map<Eigen::Array<std::uint8_t, 3, 1>>{pixel} =
            shade_at(hemisphere, *hit, axes).cast<std::uint8_t>();
    }
  }
}

/// Columns to the head's right, its front and its top. A head is seldom straight in the scanner, and a medial
/// view from the scanner's side would be askew.
Eigen::Matrix3d axes_of_head(const image::Vector& left_to_right) {
  const image::Vector right = left_to_right.norm() > 0 ? left_to_right.normalized() : image::Vector::UnitX();
  const image::Vector front =
      (std::abs(right.z()) < 0.9 ? image::Vector::UnitZ() : image::Vector::UnitX()).cross(right).normalized();
  Eigen::Matrix3d axes;
  axes << right, front, right.cross(front);
  return axes;
}

}  // namespace

std::vector<HemisphereView> hemisphere_views(const Result& result, const io::Geometry& geometry) {
  const std::array boxes{box_of_side(result, 0), box_of_side(result, 1)};
  if (boxes[0].ends.empty() || boxes[1].ends.empty()) return {};
  const image::Affine to_world = image::affine_of(geometry.affine());
  const image::Affine to_head =
      image::Affine(axes_of_head(to_world.linear() * (boxes[1].centre() - boxes[0].centre())).transpose()) *
      to_world;
  Eigen::AlignedBox3d bounds;
  for (const VoxelBox& box : boxes) {
    for (const image::Vector& end : box.ends) bounds.extend(to_head * end);
  }
  const image::Vector margin = image::Vector::Constant(2);
  bounds = {bounds.min() - margin, bounds.max() + margin};
  const double pixel_mm = std::max<double>(view_pixel_mm, bounds.sizes().maxCoeff() / most_view_pixels);

  std::vector<HemisphereView> views;
  for (const std::size_t side : {0, 1}) {
    const Hemisphere hemisphere(result, side, boxes.at(side));
    for (const bool is_lateral : {true, false}) {
      const bool from_left = is_lateral == (side == 0);
      HemisphereView& view = views.emplace_back(HemisphereView{
          std::string(side == 0 ? "Left" : "Right") + (is_lateral ? ", lateral" : ", medial"), from_left,
          int(bounds.sizes().y() / pixel_mm) + 1, int(bounds.sizes().z() / pixel_mm) + 1});
      const double sign = from_left ? 1 : -1;
      image::Affine to_place = image::Affine::Identity();
      to_place.linear() << 0, 0, sign, -sign, 0, 0, 0, -1, 0;
      to_place.translation() << (from_left ? bounds.min() : bounds.max()).x(),
          (from_left ? bounds.max() : bounds.min()).y(), bounds.max().z();
      draw_hemisphere(hemisphere, Eigen::Translation3d(-hemisphere.origin()) * to_head.inverse() * to_place,
                      static_cast<float>(pixel_mm), view);
    }
  }
  return views;
}

}  // namespace mixel::report
