#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "device/each_device.hpp"
#include "registration/affine_fit.hpp"
#include "registration/deformation.hpp"
#include "registration/device_work.hpp"
#include "registration/reference.hpp"
#include "support/thread_pool.hpp"

namespace mixel::registration {
namespace {

using image::Affine;
using image::Point;
using image::Vector;
using image::Volume;

/// Folds that run from 0 to 2, as tissues do.
float folds(const Vector& p) {
  const double waves = std::sin(p.x() / 7 + std::sin(p.y() / 15)) +
                       std::sin(p.y() / 8 + 1) * std::cos(p.z() / 9) + 0.7 * std::sin(p.z() / 6 + p.x() / 17);
  return static_cast<float>(1 + std::tanh(1.5 * waves));
}

template <class Paint>
Volume painted(const Grid& grid, Paint paint) {
  Volume volume{grid, std::vector<float>(grid.voxels())};
  image::for_each_voxel(grid, [&](std::size_t i, const Vector& place) { volume.values[i] = paint(place); });
  return volume;
}

Vector random_vector(std::mt19937& random) {
  std::uniform_real_distribution<double> any(-1, 1);
  return Vector{any(random), any(random), any(random)};
}

Points random_points(std::size_t count, std::mt19937& random) {
  Points points;
  for (std::size_t i = 0; i < count; ++i) {
    const Vector place = 50 * random_vector(random);
    points.places.emplace_back(place.x(), place.y(), place.z(), 1);
    Features& features = points.features.emplace_back();
    for (int k = 0; k < FEATURES; ++k)
      features[k] = std::max(1 - std::abs(folds(place) / 2 * (FEATURES - 1) - float(k)), 0.0F);
  }
  return points;
}

/// Some of its cells are unknown.
Volume random_volume(std::mt19937& random) {
  const Vector reach = Vector::Constant(24) + 14 * random_vector(random);
  const Vector phase = 3 * random_vector(random);
  return painted(lattice(-reach, reach, 3), [&](const Vector& place) {
    const Vector waves = (place / 20 + phase).array().sin();
    return random() % 200 == 0 || place.sum() > 60 ? image::unknown : folds(place + 2.5 * waves.reverse());
  });
}

std::vector<Point> deformed(Work& work, const Volume& fixed, int rounds) {
  std::vector<Point> field(fixed.grid.voxels(), Point(0.2, -0.1, 0.3, 0));
  work.deform({fixed, painted(fixed.grid, folds)}, rounds, field);
  return field;
}

float farthest_apart(const std::vector<Point>& a, const std::vector<Point>& b) {
  float farthest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const float distance = (a[i] - b[i]).matrix().norm();
    if (std::isnan(distance)) return distance;
    farthest = std::max(farthest, distance);
  }
  return farthest;
}

void expect_same_products(const Products& found, const Products& expected) {
  ASSERT_EQ(found.size(), TERMS * TERMS);
  const auto own = [&](int term) { return expected[term * (TERMS + 1)]; };
  ASSERT_GT(own(ONE_TERM), 20);
  for (int k = 0; k < TERMS * TERMS; ++k)
    ASSERT_NEAR(found[k], expected[k], 2e-4 * std::sqrt(own(k / TERMS) * own(k % TERMS))) << "product " << k;
}

class RegistrationKernels : public ::testing::TestWithParam<std::size_t> {};

TEST_P(RegistrationKernels, AgreeWithTheReferenceAndGiveTheSameBitsInAnyChunks) {
  support::ThreadPool pool(1);
  testing::on_each_device([&](device::Session& session) {
    Kernels kernels(session, GetParam());
    const auto device = device_work(kernels, {pool});
    const auto reference = reference_work({});
    const auto launches = [&] {
      Profile profile;
      device->describe(profile);
      return profile.spans.size();
    };
    std::mt19937 random(1);
    for (int trial = 0; trial < 5; ++trial) {
      SCOPED_TRACE("trial " + std::to_string(trial));
      const Volume volume = random_volume(random);
      const Points points = random_points(300 + random() % 3000, random);
      const Affine to_cell = image::voxel_to_world(volume.grid).inverse() *
                             Eigen::AngleAxisd(trial, random_vector(random).normalized()) *
                             Eigen::Scaling(0.8);
      const int rounds = 1 + 2 * trial;
      const auto passes = [&](Work& work) {
        work.set_points(points, volume);
        const Products products = work.products(to_cell);
        return std::pair(products, deformed(work, volume, rounds));
      };
      session.set_chunk_ms(0);
      const auto [products, field] = passes(*device);
      const auto [true_products, true_field] = passes(*reference);
      expect_same_products(products, true_products);
      EXPECT_LT(farthest_apart(field, true_field), 1e-3);
      EXPECT_GT(farthest_apart(field, deformed(*reference, volume, 0)), 0.2);

      const std::size_t whole_launches = launches();
      session.set_chunk_ms(0.01);
      const auto [chunked_products, chunked_field] = passes(*device);
      EXPECT_GT(launches(), whole_launches);
      EXPECT_TRUE(chunked_products == products);
      EXPECT_EQ(farthest_apart(chunked_field, field), 0);
    }
  });
}

INSTANTIATE_TEST_SUITE_P(GroupSizes, RegistrationKernels, ::testing::Values(1, 64),
                         ::testing::PrintToStringParamName());

TEST(AffineFitter, FindsAMotionWhateverTheContrast) {
  std::mt19937 random(2);
  const Points points = random_points(4000, random);
  const Affine rigid = Eigen::Translation3d(3, -2, 2) * Affine(Eigen::AngleAxisd(0.08, Vector(1, 2, 2) / 3));
  const auto work = reference_work({});
  for (const auto& [freedom, stretch] : {std::pair(Freedom::rigid, Vector(1, 1, 1)),
                                         {Freedom::similar, Vector(0.95, 0.95, 0.95)},
                                         {Freedom::affine, Vector(1.05, 0.96, 1)}}) {
    const Affine motion = rigid * Eigen::Scaling(stretch);
    const Affine back = motion.inverse();
    // The middle tissue is the darkest.
    const Volume volume =
        painted(lattice(Vector::Constant(-60), Vector::Constant(60), 2),
                [&](const Vector& place) { return std::pow(folds(back * place) - 0.6F, 2.0F); });
    const AffineFit fit = AffineFitter(*work, points, volume).fit(Affine::Identity(), freedom, 25);
    EXPECT_GT(fit.explained, 0.95);
    EXPECT_EQ(fit.seen, 1);
    for (int a = 0; a < 3; ++a) {
      const Vector place = 50 * Vector::Unit(a);
      EXPECT_LT((fit.to_volume * place - motion * place).norm(), 0.2);
    }
  }
}

TEST(Deformation, FollowsAHoleThatGrewManyTimesWithoutFoldingAndCanBeInverted) {
  support::ThreadPool pool(1);
  const auto around_hole = [](double radius_mm) {
    return [=](const Vector& place) {
      return static_cast<float>(1 + std::tanh((place.norm() - radius_mm) / 2));
    };
  };
  const auto work = reference_work({});
  Deformation deformation;
  for (const double cell_mm : {6, 3}) {
    const Grid grid = lattice(Vector::Constant(-36), Vector::Constant(36), cell_mm);
    deformation.refine(*work, {painted(grid, around_hole(16)), painted(grid, around_hole(8))}, 25, {pool});
  }
  EXPECT_NEAR(deformation.to_atlas({0, 16, 0, 0})[1], 8, 1);
  image::for_each_voxel(
      lattice(Vector::Constant(-30), Vector::Constant(30), 1.9), [&](std::size_t, const Vector& at) {
        const Point place = image::point_of(at);
        ASSERT_GT(deformation.expansion(place), 0) << at.transpose();
        ASSERT_LT((deformation.to_subject(deformation.to_atlas(place)) - place).matrix().norm(), 0.1)
            << at.transpose();
      });
}

TEST(Deformation, DoesNotFoldBetweenImagesThatHaveNothingInCommon) {
  support::ThreadPool pool(1);
  const Grid grid = lattice(Vector::Constant(-30), Vector::Constant(30), 3);
  Deformation deformation;
  const Volume other = painted(grid, [](const Vector& place) { return folds(-1.7 * place.reverse()); });
  deformation.refine(*reference_work({}), {other, painted(grid, folds)}, 20, {pool});
  image::for_each_voxel(lattice(Vector::Constant(-30), Vector::Constant(30), 1.9),
                        [&](std::size_t, const Vector& at) {
                          ASSERT_GT(deformation.expansion(image::point_of(at)), 0) << at.transpose();
                        });
}

}  // namespace
}  // namespace mixel::registration
