#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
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

/// A whole level, and a part that covers some of the volumes here.
Displacement random_displacement(std::mt19937& random) {
  const auto level = [&](double reach_mm, double cell_mm) {
    const Grid grid = lattice(Vector::Constant(-reach_mm), Vector::Constant(reach_mm), cell_mm);
    const Vector phase = 3 * random_vector(random);
    std::vector<Level::Shift> shifts(grid.voxels());
    image::for_each_voxel(grid, [&](std::size_t i, const Vector& place) {
      for (int a = 0; a < 3; ++a)
        shifts[i][a] = std::lround(STEPS_PER_MM * std::sin(place[2 - a] / 25 + phase[a]));
    });
    return std::make_shared<const Level>(grid, std::move(shifts));
  };
  const auto whole = level(20, 7);
  return {whole, level(7.3, 2.3)};
}

std::vector<Level::Shift> deformed(Work& work, const Volume& fixed, const Displacement& start, int rounds) {
  return work.deform({fixed, painted(fixed.grid, folds)}, start, Extent(rounds / 2 % 2), rounds)->shifts();
}

int most_steps_apart(const std::vector<Level::Shift>& a, const std::vector<Level::Shift>& b) {
  int most = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) most = std::max(most, std::abs(a[i][axis] - b[i][axis]));
  }
  return most;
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
    int cut_trials = 0;
    for (int trial = 0; trial < 5; ++trial) {
      SCOPED_TRACE("trial " + std::to_string(trial));
      const Volume volume = random_volume(random);
      const Points points = random_points(300 + random() % 3000, random);
      const Affine to_cell = image::voxel_to_world(volume.grid).inverse() *
                             Eigen::AngleAxisd(trial, random_vector(random).normalized()) *
                             Eigen::Scaling(0.8);
      const std::array affines{to_cell, to_cell * Eigen::Translation3d(3, -2, 1)};
      const Displacement start = random_displacement(random);
      const int rounds = 1 + 2 * trial;
      const auto passes = [&](Work& work) {
        work.set_points(points, volume);
        const std::vector<Products> products = work.products(affines);
        return std::pair(products, deformed(work, volume, start, rounds));
      };
      session.set_chunk_ms(0);
      const auto [products, field] = passes(*device);
      const auto [true_products, true_field] = passes(*reference);
      for (std::size_t k = 0; k < affines.size(); ++k) expect_same_products(products.at(k), true_products[k]);
      // A step is 0.0013 cells, and rounding may fall either way.
      EXPECT_LE(most_steps_apart(field, true_field), 1);
      EXPECT_GT(most_steps_apart(field, deformed(*reference, volume, start, 0)), 0.6 * STEPS_PER_MM);

      const std::size_t whole_launches = launches();
      session.set_chunk_ms(0.01);
      const auto [chunked_products, chunked_field] = passes(*device);
      // No chunk is smaller than a block for each compute unit.
      const bool was_cut = launches() > whole_launches;
      EXPECT_TRUE(was_cut || volume.values.size() <= ITEMS_PER_BLOCK * session.info().compute_units);
      cut_trials += was_cut ? 1 : 0;
      EXPECT_TRUE(chunked_products == products);
      EXPECT_TRUE(chunked_field == field);
    }
    EXPECT_GT(cut_trials, 0);
  });
}

TEST_P(RegistrationKernels, WarpMapsAsTheReferenceDoes) {
  support::ThreadPool pool(1);
  testing::on_each_device([&](device::Session& session) {
    Kernels kernels(session, GetParam());
    const auto device = device_work(kernels, {pool});
    std::mt19937 random(3);
    const Grid fine = lattice(Vector::Constant(-21), Vector::Constant(24), 1);
    // The last is more than a CPU takes at once.
    for (const auto& [map_count, run_count] : {std::pair(1, 1), {BYTE_MAPS, 77}, {10, 7001}}) {
      const Grid grid = lattice(Vector::Constant(-20), Vector(22, 14, 18), 2);
      std::vector<ByteMaps::Cell> cells(grid.voxels());
      for (ByteMaps::Cell& cell : cells) std::ranges::generate(cell, std::ref(random));
      std::vector<registration::Run> runs(run_count);
      for (auto& run : runs) std::ranges::generate(run, [&] { return random() % 60; });
      const Affine from_voxel = Eigen::AngleAxisd(run_count, random_vector(random).normalized()) *
                                Eigen::Translation3d(-33, -30, -29);
      const Displacement displacement = random_displacement(random);
      const auto maps = std::make_shared<const ByteMaps>(ByteMaps{grid, cells});
      const auto warped = [&, voxels = runs.size() * RUN, each = map_count](Work& work) {
        std::pair found{std::vector<std::uint8_t>(voxels * each), std::vector<std::int32_t>(voxels)};
        work.warp({runs, from_voxel, displacement, maps, found.first, fine, found.second});
        return found;
      };
      session.set_chunk_ms(0);
      const auto found = warped(*device);
      const auto expected = warped(*reference_work({}));
      // A weight or a place may be rounded the other way.
      const auto share_unequal = [](const auto& a, const auto& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(), std::not_equal_to()) /
               double(a.size());
      };
      EXPECT_LT(share_unequal(found.first, expected.first), 0.01);
      EXPECT_LT(share_unequal(found.second, expected.second), 0.001);
      EXPECT_TRUE(
          std::ranges::equal(found.first, expected.first, [](int a, int b) { return std::abs(a - b) <= 4; }));
      session.set_chunk_ms(0.01);
      EXPECT_TRUE(warped(*device) == found);
    }
  });
}

INSTANTIATE_TEST_SUITE_P(GroupSizes, RegistrationKernels, ::testing::Values(1, 64, 256),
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

TEST(AffineFitter, FitsEachOfSeveralStartsAsIfAlone) {
  std::mt19937 random(4);
  const Points points = random_points(1000, random);
  const Volume volume = painted(lattice(Vector::Constant(-60), Vector::Constant(60), 4), folds);
  const auto work = reference_work({});
  const AffineFitter fitter(*work, points, volume);
  // They stop at different steps, and the second at once.
  std::vector<Affine> starts;
  for (const double mm : {0.1, 900.0, 5.0}) starts.emplace_back(Eigen::Translation3d(mm, 0, 0));
  const std::vector<AffineFit> fits = fitter.fit_each(starts, Freedom::rigid, 8);
  for (std::size_t k = 0; k < starts.size(); ++k)
    EXPECT_EQ(fits.at(k).to_volume.matrix(), fitter.fit(starts[k], Freedom::rigid, 8).to_volume.matrix());
}

/// The atlas's volume for each of the subject's. It is positive unless the displacement folds.
double expansion(const Deformation& deformation, const Point& place) {
  Eigen::Matrix3f slopes;
  for (int a = 0; a < 3; ++a) {
    const Point step = Eigen::Vector4f::Unit(a).array() * 0.75F;
    slopes.col(a) =
        (deformation.to_atlas(place + step) - deformation.to_atlas(place - step)).head<3>() / 1.5F;
  }
  return slopes.determinant();
}

TEST(Deformation, FollowsAHoleThatGrewManyTimesWithoutFoldingAndCanBeInverted) {
  const auto around_hole = [](double radius_mm) {
    return [=](const Vector& place) {
      return static_cast<float>(1 + std::tanh((place.norm() - radius_mm) / 2));
    };
  };
  const auto work = reference_work({});
  Deformation deformation;
  for (const double cell_mm : {6, 3}) {
    const Grid grid = lattice(Vector::Constant(-36), Vector::Constant(36), cell_mm);
    deformation.refine(*work, {painted(grid, around_hole(16)), painted(grid, around_hole(8))}, Extent::whole,
                       25);
  }
  EXPECT_NEAR(deformation.to_atlas({0, 16, 0, 0})[1], 8, 1);
  image::for_each_voxel(lattice(Vector::Constant(-30), Vector::Constant(30), 1.9), [&](std::size_t,
                                                                                       const Vector& at) {
    const Point place = image::point_of(at);
    ASSERT_GT(expansion(deformation, place), 0) << at.transpose();
    std::array<Point, 3> row;
    deformation.to_subject({deformation.to_atlas(place), {1.5, 0, 0, 0}}, row);
    ASSERT_LT((row[0] - place).matrix().norm(), 0.1) << at.transpose();
    ASSERT_LT(
        (deformation.to_atlas(row[2]) - deformation.to_atlas(place) - Point(3, 0, 0, 0)).matrix().norm(), 0.1)
        << at.transpose();
  });
}

TEST(Displacement, AlongALineIsWhatItIsAtEachPlace) {
  std::mt19937 random(4);
  const auto random_level = [&](double reach_mm, double cell_mm) {
    const Grid grid = lattice(Vector::Constant(-reach_mm), Vector(reach_mm, reach_mm / 2, 0), cell_mm);
    std::vector<Level::Shift> shifts(grid.voxels());
    for (Level::Shift& shift : shifts) {
      for (int a = 0; a < 3; ++a) shift[a] = static_cast<std::int16_t>(int(random() % 4000) - 2000);
    }
    return std::make_shared<const Level>(grid, shifts);
  };
  const Displacement displacement{random_level(30, 3), random_level(12, 1.5)};
  int in_part = 0;
  for (int trial = 0; trial < 200; ++trial) {
    Vector step = random_vector(random);
    if (trial % 4 == 0) step.tail<2>().setZero();
    const Line line{image::point_of((15 * random_vector(random) - 60 * step).eval()), image::point_of(step)};
    const int first = int(random() % 30);
    const int axis = trial % 3;
    std::vector<float> shifts(random() % 130);
    displacement.shifts_along(line, first, axis, shifts);
    for (int i = 0; i < std::ssize(shifts); ++i) {
      const Point place = line.at(first + i);
      in_part += displacement.part->contains(place) ? 1 : 0;
      ASSERT_NEAR(shifts[i], (displacement.displaced(place) - place)[axis], 1e-3) << trial << ' ' << i;
    }
  }
  EXPECT_GT(in_part, 1000);
}

TEST(Deformation, DoesNotFoldBetweenImagesThatHaveNothingInCommon) {
  const Grid grid = lattice(Vector::Constant(-30), Vector::Constant(30), 3);
  Deformation deformation;
  const Volume other = painted(grid, [](const Vector& place) { return folds(-1.7 * place.reverse()); });
  deformation.refine(*reference_work({}), {other, painted(grid, folds)}, Extent::whole, 20);
  image::for_each_voxel(lattice(Vector::Constant(-30), Vector::Constant(30), 1.9),
                        [&](std::size_t, const Vector& at) {
                          ASSERT_GT(expansion(deformation, image::point_of(at)), 0) << at.transpose();
                        });
}

}  // namespace
}  // namespace mixel::registration
