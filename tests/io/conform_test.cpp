#include <algorithm>
#include <cmath>

#include "io/nifti_maker.hpp"

namespace mixel::io::test {
namespace {

const Affine tilted{{{0.8, -0.9, 0, -90.123456}, {0.6, 1.2, 0, 12.654321}, {0, 0, 2, 7}}};

/// Each voxel holds a number made of its place in the world, so equal places hold equal values.
Volume world_coded(const Size& size, const Affine& affine) {
  const auto values = std::make_shared<std::vector<std::int32_t>>();
  for (std::size_t i = 0; i < size[0] * size[1] * size[2]; ++i) {
    const Size voxel{i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
    double code = 0;
    for (const auto& row : affine) {
      code =
          code * 500 + std::round(10 * (row[0] * voxel[0] + row[1] * voxel[1] + row[2] * voxel[2] + row[3]));
    }
    values->push_back(static_cast<std::int32_t>(code));
  }
  return {{values, values->data()}, ScalarType::int32, Geometry(size, affine)};
}

std::string mismatch(const Volume& volume, const Geometry& target) {
  try {
    conform(volume, target, "the mask");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

using Conform = InFolder;

TEST_F(Conform, ReorientsAllFortyEightAxisOrders) {
  const Affine base{{{0.8, -0.9, 0, -9.1}, {0.6, 1.2, 0, 1.2}, {0, 0, 2, 7}}};
  const Volume image = world_coded(clean_size, base);
  Size order{0, 1, 2};
  do {
    for (unsigned flips = 0; flips < 8; ++flips) {
      Size size{};
      Affine affine = base;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        size[axis] = clean_size[order[axis]];
        const bool flip = (flips >> axis & 1U) != 0;
        for (std::size_t row = 0; row < 3; ++row) {
          affine[row][axis] = flip ? -base[row][order[axis]] : base[row][order[axis]];
          if (flip) affine[row][3] += base[row][order[axis]] * (size[axis] - 1);
        }
      }
      const Volume result = conform(world_coded(size, affine), image.geometry(), "the mask");
      ASSERT_EQ(values_of(result), values_of(image));
      ASSERT_EQ(result.geometry().affine(), base);
    }
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_F(Conform, AcceptsRoundingWithoutCopying) {
  Affine rounded = tilted;
  for (auto& row : rounded) {
    for (double& value : row) value = std::round(value * 1000) / 1000 + 1e-4;
  }
  const Volume mask = world_coded({200, 3, 2}, rounded);
  const Volume result = conform(mask, Geometry({200, 3, 2}, tilted), "the mask");
  EXPECT_EQ(result.view().data, mask.view().data);
  EXPECT_EQ(result.geometry().affine(), tilted);
}

TEST_F(Conform, RefusesAnotherGridShowingBoth) {
  const Geometry target(clean_size, clean_affine);
  EXPECT_THAT(mismatch(world_coded({7, 6, 4}, clean_affine), target),
              AllOf(HasSubstr("the image: 7x6x5 voxels of 1x1.5x2 mm, axes RAS, first voxel at (-3, -4, -5)"),
                    HasSubstr("the mask: 7x6x4 voxels")));
  for (const auto& [column, change] :
       {std::pair(3, 0.5), std::pair(0, 0.1), std::pair(1, 0.1), std::pair(0, -2.0)}) {
    Affine other = clean_affine;
    other[0][column] += change;
    EXPECT_THAT(mismatch(world_coded(clean_size, other), target), HasSubstr("not on the image's grid"));
  }
}

TEST_F(Conform, AcceptsAMaskThatKeptOnlyTheQform) {
  NiftiFile image;
  image.set_sform(tilted);
  const Geometry target = read_volume(save("image.nii", image.bytes())).geometry();
  const Volume mask = read_volume(save("mask.nii", NiftiFile().bytes()));
  EXPECT_THAT(conform(mask, target, "the mask").warnings(), ElementsAre(HasSubstr("qform")));
}

TEST_F(Conform, PairsVoxelsAsStoredWhenOneFileHasNoOrientation) {
  NiftiFile bare;
  bare.h.qform_code = bare.h.sform_code = 0;
  const Volume mask = read_volume(save("mask.nii", bare.bytes()));
  const Volume result = conform(mask, Geometry(clean_size, clean_affine), "the mask");
  EXPECT_EQ(values_of(result), pattern(clean_voxels));
  EXPECT_THAT(result.warnings().back(), HasSubstr("paired as stored"));
  EXPECT_NE(mismatch(mask, Geometry(Grid{clean_size, {1, 1, 1}})), "accepted");
}

TEST(Geometries, GiveTheTrueVolumeUnderShearAndRefuseFlatAxes) {
  EXPECT_NEAR(Geometry(clean_size, {{{1, 0, 0, 0}, {0, 1, 1, 0}, {0, 0, 2, 0}}}).grid().voxel_ml(), 0.002,
              1e-12);
  EXPECT_THROW(Geometry(clean_size, {{{1, 1, 0, 0}, {1, 1, 0, 0}, {0, 0, 2, 0}}}), InputError);
}

}  // namespace
}  // namespace mixel::io::test
