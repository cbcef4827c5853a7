// A folded cortex of known thickness, with all that the stages of the cortex read.

#pragma once

#include <algorithm>
#include <cmath>

#include "atlas/atlas.hpp"
#include "compute/trials.hpp"
#include "ops/blur.hpp"
#include "ops/kernels.hpp"
#include "ops/shapes.hpp"
#include "stages/cortex/parcels.hpp"

namespace mixel::testing {

/// Gyri and sulci that wind around an oblique axis as rings. In a plane through that axis, a sulcus is a line
/// with a rounded fundus, and a gyrus a blade of white matter with a rounded crown.
struct FoldedPhantom {
  double thickness_mm = 2.5;
  /// The width of the CSF in a sulcus.
  double gap_mm = 0;
  image::Vector voxel_mm = image::Vector::Ones();
  /// The thickness of a sheet as bright as GM, in the middle of that CSF.
  double dura_mm = 0;
  double side_mm = 36;

  static constexpr double blade_mm = 3;
  static constexpr double bank_mm = 9;

  static image::Vector axis() { return image::Vector(0.3, 0.45, 1).normalized(); }
  static double along_axis(const image::Vector& place) { return place.dot(axis()); }
  static double from_axis(const image::Vector& place) {
    return (place + image::Vector(14, 9, 0)).cross(axis()).norm();
  }
  double period_mm() const { return 2 * thickness_mm + gap_mm + blade_mm; }

  /// The distance from the white surface, which is negative in the white matter.
  double height_at(const image::Vector& place) const {
    const double up = along_axis(place);
    const double fundus = thickness_mm + gap_mm / 2;
    const double period = period_mm();
    const double from_sulcus = std::abs(std::remainder(from_axis(place), period));
    if (up > bank_mm / 2) return std::hypot(period / 2 - from_sulcus, up - bank_mm / 2) - blade_mm / 2;
    return fundus - std::hypot(from_sulcus, std::min(up + bank_mm / 2, 0.0));
  }

  /// 0 for CSF, 1 for GM and 2 for WM.
  int tissue_at(const image::Vector& place) const {
    const double height = height_at(place);
    if (height < 0) return 2;
    return height <= thickness_mm || std::abs(height - thickness_mm - gap_mm / 2) < dura_mm / 2 ? 1 : 0;
  }
};

/// The phantom as a scanner and the EM leave it: averaged over each voxel, blurred, with noise of 2% of the
/// white matter, and with a little of the bias field. Its cortex has two parcels, which part at x = 0.
struct PhantomImages {
  enum Region { white = 6, unparcelled, first_parcel, second_parcel, fluid };

  explicit PhantomImages(const FoldedPhantom& phantom)
      : PhantomImages(phantom, ops::Strips(whole_layout(phantom))) {}

  PhantomImages(const FoldedPhantom& phantom, ops::Strips of_mask)
      : strips(std::move(of_mask)), grid(stages::box_of(*strips.layout)) {
    image::Volume ideal{grid};
    image::for_each_voxel(grid, [&](std::size_t, const image::Vector& centre) {
      int sum = 0;
      for (int k = 0; k < 64; ++k) {
        const image::Vector offset =
            Eigen::Vector3i(k % 4, k / 4 % 4, k / 16).cast<double>().array() / 4 - 0.375;
        sum += phantom.tissue_at(centre + offset.cwiseProduct(phantom.voxel_mm));
      }
      ideal.values.push_back(float(sum) / 64);
    });
    Bench reference;
    const image::Vector variances = (0.3 * phantom.voxel_mm).array().square();
    shades = ops::download(reference.queue, ops::blur_by(reference.queue, ops::upload(ideal),
                                                         {variances[0], variances[1], variances[2]}))
                 .values;
    Random random(1);
    image::for_each_voxel(grid, [&](std::size_t i, const image::Vector& place) {
      const float noise =
          random.between(-0.06, 0.06) + random.between(-0.06, 0.06) + random.between(-0.06, 0.06);
      shades[i] = (shades[i] + 0.7F) * float(1 + 0.01 * std::sin(place.y() / 6)) - 0.7F + noise;
      regions.push_back(shades[i] > 1.5F ? white : shades[i] > 0.5F ? first_parcel : fluid);
      territories.push_back(place.x() > 0 ? 1 : 0);
      seen_white.push_back(WHOLE_BYTE);
    });
    vote.class_of[white] = network::white_matter;
    for (const int region : {unparcelled, first_parcel, second_parcel}) {
      vote.class_of[region] = network::cortex;
      vote.parcels[region][0] = 1000 + region;
    }
    stages::assign_three(vote.size, std::array{2, 1, 1});
  }

  static std::shared_ptr<const model::Layout> whole_layout(const FoldedPhantom& phantom) {
    const Eigen::Array3d size = (phantom.side_mm / phantom.voxel_mm.array()).round();
    const Grid grid = image::grid_of({std::size_t(size[0]), std::size_t(size[1]), std::size_t(size[2])},
                                     Eigen::Scaling(phantom.voxel_mm) * Eigen::Translation3d((1 - size) / 2));
    return std::make_shared<model::Layout>(
        model::lay_out(mask_where(grid, [](int, int, int) { return true; })));
  }

  /// A packed image with `value(voxel's index in the box)` in one of its maps.
  template <class T, class Value>
  DeviceImage packed(std::size_t maps, int map, const Value& value) const {
    DeviceImage image = strips.packed(scalar_type_of<T>(), maps);
    const stages::CortexBox box(strips);
    const auto values = ops::packed_values<T>(image);
    box.for_each_voxel([&](std::size_t i, const stages::CortexBox::Voxel& voxel) {
      values.strip(i / STRIP, map)[i % STRIP] = static_cast<T>(value(box.index_of(voxel)));
    });
    return image;
  }

  DeviceImage words() const {
    return packed<std::uint32_t>(1, 0, [&](std::size_t i) {
      const float grey = std::max(1 - std::abs(shades[i] - 1), 0.0F);
      return CORTEX_WORD(grey * WHOLE_SHARE, first_parcel, regions[i]);
    });
  }

  DeviceImage ribbon(Queue& queue, const DeviceImage& forced = {}) const {
    const DeviceImage places = packed<std::int32_t>(1, 0, [&](std::size_t i) { return 2 * territories[i]; });
    return stages::paint_ribbon(
        queue, stages::CortexBox(strips),
        {compute::image_of(grid, shades),
         packed<std::uint16_t>(
             3, Atlas::csf,
             [&](std::size_t i) { return std::clamp(1 - shades[i], 0.0F, 1.0F) * WHOLE_SHARE; }),
         packed<std::uint8_t>(shared::SEEN_COUNT, shared::SEEN_WHITE,
                              [&](std::size_t i) { return seen_white[i]; }),
         words(),
         places,
         {places, packed<std::int32_t>(1, 0, [&](std::size_t i) { return 2 - 2 * territories[i]; })},
         compute::table_of(std::vector{vote}),
         compute::table_of(stages::roles_of(vote)),
         compute::image_of(Grid{{2, 1, 1}},
                           std::vector<std::uint8_t>{0, 0, first_parcel, second_parcel, 0, 0},
                           ScalarType::uint8, 3),
         forced});
  }

  stages::Cortex cortex(Queue& queue) const {
    const stages::CortexBox box(strips);
    const DeviceImage painted = ribbon(queue);
    return {painted, stages::spread_feet(queue, box, stages::seed_feet(queue, box, painted))};
  }

  ops::Strips strips;
  Grid grid;
  /// For each voxel of the box: its shade, its Region, which of the two parcels it lies in, and the network's
  /// share of white matter.
  std::vector<float> shades;
  std::vector<int> regions;
  std::vector<int> territories;
  std::vector<std::size_t> seen_white;
  shared::Vote vote{};
};

}  // namespace mixel::testing
