#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "device/each_device.hpp"
#include "ops/kernels.hpp"
#include "registration/affine_fit.hpp"
#include "registration/passes.hpp"
#include "support/thread_pool.hpp"

namespace mixel::registration {
namespace {

using image::Affine;
using image::Point;
using image::Vector;
using image::Volume;

/// A queue with a device of its own. A null session stands for the reference.
struct OwnQueue {
  explicit OwnQueue(device::Session* session = nullptr, std::size_t group_size = 0)
      : device(session, {.group_size = group_size}) {}

  support::ThreadPool pool{1};
  compute::Device device;
  Queue queue{device, {pool}};
};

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

std::vector<Landmark> random_landmarks(std::size_t count, std::mt19937& random) {
  std::vector<Landmark> landmarks(count);
  for (Landmark& landmark : landmarks) {
    const Vector place = 50 * random_vector(random);
    landmark.place = image::point_of(place);
    for (int k = 0; k < FEATURES; ++k)
      landmark.features[k] = std::max(1 - std::abs(folds(place) / 2 * (FEATURES - 1) - float(k)), 0.0F);
  }
  return landmarks;
}

DeviceImage level_of(const Grid& grid, std::vector<Shift> shifts) {
  return compute::image_of(grid, std::move(shifts), ScalarType::int16, 4);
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

/// So many levels: none, the whole, or also a part that covers some of the volumes here. An image serves only
/// one device, so each gets its own from the same seed.
Displacement random_displacement(unsigned seed, int levels) {
  std::mt19937 random(seed);
  const auto level = [&](double reach_mm, double cell_mm) {
    const Grid grid = lattice(Vector::Constant(-reach_mm), Vector::Constant(reach_mm), cell_mm);
    const Vector phase = 3 * random_vector(random);
    std::vector<Shift> shifts(grid.voxels());
    image::for_each_voxel(grid, [&](std::size_t i, const Vector& place) {
      for (int a = 0; a < 3; ++a)
        shifts[i][a] = std::lround(STEPS_PER_MM * std::sin(place[2 - a] / 25 + phase[a]));
    });
    return level_of(grid, std::move(shifts));
  };
  return {levels > 0 ? level(20, 7) : DeviceImage(), levels > 1 ? level(7.3, 2.3) : DeviceImage()};
}

struct Field {
  std::vector<Shift> shifts;
  std::vector<float> warped;
};

Field deformed(Queue& queue, const Volume& fixed, const Displacement& start, int rounds) {
  const Deformed found =
      deform(queue, ops::upload(fixed), ops::upload(painted(fixed.grid, folds)), start, rounds);
  return {queue.download<Shift>(found.shifts), queue.download<float>(found.warped)};
}

int most_steps_apart(const std::vector<Shift>& a, const std::vector<Shift>& b) {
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

/// A layout of about that many strips, at random in a box of 64 voxels.
std::shared_ptr<const model::Layout> random_layout(std::size_t strips, std::mt19937& random) {
  model::BitMask mask = model::BitMask::empty({{64, 64, 64}});
  for (std::size_t i = 0; i < strips; ++i) mask.words[random() % mask.words.size()] = 0xFFFF;
  return std::make_shared<const model::Layout>(model::lay_out(mask));
}

class RegistrationKernels : public ::testing::TestWithParam<std::size_t> {};

TEST_P(RegistrationKernels, AgreeWithTheReferenceAndGiveTheSameBitsInAnyChunks) {
  testing::on_each_device([&](device::Session& session) {
    OwnQueue device(&session, GetParam());
    OwnQueue reference;
    std::mt19937 random(1);
    int cut_trials = 0;
    for (int trial = 0; trial < 5; ++trial) {
      SCOPED_TRACE("trial " + std::to_string(trial));
      const Volume volume = random_volume(random);
      const std::vector<Landmark> landmarks = random_landmarks(300 + random() % 3000, random);
      const Affine to_cell = image::voxel_to_world(volume.grid).inverse() *
                             Eigen::AngleAxisd(trial, random_vector(random).normalized()) *
                             Eigen::Scaling(0.8);
      const auto start = [&] { return random_displacement(trial, (trial + 2) % 3); };
      const auto passes = [&](compute::Device& on) {
        Queue queue(on, {device.pool});
        const Products sums = products(queue, Points(landmarks), ops::upload(volume), to_cell);
        const Field field = deformed(queue, volume, start(), 1 + 2 * trial);
        Profile profile;
        queue.describe(profile);
        return std::tuple(sums, field, profile.spans.size());
      };
      session.set_chunk_ms(0);
      const auto [sums, field, launches] = passes(device.device);
      const auto [true_sums, true_field, no_launches] = passes(reference.device);
      expect_same_products(sums, true_sums);
      // A step is 0.0013 cells, and rounding may fall either way.
      EXPECT_LE(most_steps_apart(field.shifts, true_field.shifts), 1);
      EXPECT_THAT(field.warped,
                  ::testing::Pointwise(::testing::NanSensitiveFloatNear(1e-3F), true_field.warped));
      EXPECT_GT(most_steps_apart(field.shifts, deformed(reference.queue, volume, start(), 0).shifts),
                0.6 * STEPS_PER_MM);

      session.set_chunk_ms(0.01);
      const auto [chunked_sums, chunked_field, chunked_launches] = passes(device.device);
      // No chunk is smaller than a block for each compute unit.
      const bool was_cut = chunked_launches > launches;
      EXPECT_TRUE(was_cut || volume.values.size() <= ITEMS_PER_BLOCK * session.info().compute_units);
      cut_trials += was_cut ? 1 : 0;
      EXPECT_TRUE(chunked_sums == sums);
      EXPECT_TRUE(chunked_field.shifts == field.shifts);
    }
    EXPECT_GT(cut_trials, 0);
  });
}

TEST_P(RegistrationKernels, ReadEachKindOfDisplacementAsTheHostDoes) {
  // This lattice reaches beyond the displacement's, and none of its cells lies on a face of the part.
  const Volume fixed = painted(lattice(Vector(-40.3, -10.1, -12.6), Vector(38, 11, 9), 3), folds);
  testing::on_each_device([&](device::Session& session) {
    OwnQueue device(&session, GetParam());
    OwnQueue reference;
    for (const int levels : {0, 1, 2}) {
      const HostDisplacement host(random_displacement(5, levels));
      const std::vector<Shift> found =
          deformed(device.queue, fixed, random_displacement(5, levels), 0).shifts;
      const std::vector<Shift> expected =
          deformed(reference.queue, fixed, random_displacement(5, levels), 0).shifts;
      EXPECT_LE(most_steps_apart(found, expected), 1) << levels;
      // The cells at the lattice's faces are not smoothed, so they hold the displacement itself.
      image::for_each_in_plane(fixed.grid, 0, [&](std::size_t i, const Vector& at) {
        const Point place = image::point_of(at);
        for (int a = 0; a < 3; ++a)
          ASSERT_NEAR(found[i][a], (host.displaced(place) - place)[a] * STEPS_PER_MM, 1)
              << levels << ' ' << i;
      });
    }
  });
}

TEST_P(RegistrationKernels, WarpMapsAsTheReferenceDoes) {
  testing::on_each_device([&](device::Session& session) {
    OwnQueue device(&session, GetParam());
    OwnQueue reference;
    std::mt19937 random(3);
    const Grid fine = lattice(Vector::Constant(-21), Vector::Constant(24), 1);
    for (const auto& [map_count, strip_count, level_count] :
         {std::array{1, 1, 2}, {BYTE_MAPS, 77, 1}, {3, 200, 0}, {10, 9001, 2}}) {
      SCOPED_TRACE(std::to_string(strip_count) + " strips");
      const Grid grid = lattice(Vector::Constant(-20), Vector(22, 14, 18), 2);
      std::vector<std::uint8_t> cells(grid.voxels() * BYTE_MAPS);
      std::ranges::generate(cells, std::ref(random));
      const auto layout = random_layout(strip_count, random);
      const Affine from_voxel = Eigen::AngleAxisd(strip_count, random_vector(random).normalized()) *
                                Eigen::Translation3d(-33, -30, -29);
      const auto warped = [&, maps = map_count, levels = level_count](Queue& queue) {
        const ops::Strips strips(layout);
        const Warp request{from_voxel,
                           random_displacement(maps, levels),
                           compute::image_of(grid, cells, ScalarType::uint8, BYTE_MAPS),
                           strips.packed(ScalarType::uint8, maps),
                           strips.packed(ScalarType::int32, 1),
                           fine};
        warp(queue, strips, request);
        return std::pair(queue.download<std::uint8_t>(request.values),
                         queue.download<std::int32_t>(request.nearest));
      };
      session.set_chunk_ms(0);
      const auto found = warped(device.queue);
      const auto expected = warped(reference.queue);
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
      EXPECT_TRUE(warped(device.queue) == found);
    }
  });
}

INSTANTIATE_TEST_SUITE_P(GroupSizes, RegistrationKernels, ::testing::Values(1, 64, 256),
                         ::testing::PrintToStringParamName());

TEST(AffineFit, FindsAMotionWhateverTheContrast) {
  std::mt19937 random(2);
  const Points points(random_landmarks(4000, random));
  const Affine rigid = Eigen::Translation3d(3, -2, 2) * Affine(Eigen::AngleAxisd(0.08, Vector(1, 2, 2) / 3));
  OwnQueue reference;
  for (const auto& [freedom, stretch] : {std::pair(Freedom::rigid, Vector(1, 1, 1)),
                                         {Freedom::affine, Vector(0.95, 0.95, 0.95)},
                                         {Freedom::affine, Vector(1.05, 0.96, 1)}}) {
    const Affine motion = rigid * Eigen::Scaling(stretch);
    const Affine back = motion.inverse();
    // The middle tissue is the darkest.
    const Volume volume =
        painted(lattice(Vector::Constant(-60), Vector::Constant(60), 2),
                [&](const Vector& place) { return std::pow(folds(back * place) - 0.6F, 2.0F); });
    const AffineFit fit =
        fit_affine(reference.queue, points, ops::upload(volume), Affine::Identity(), freedom, 25);
    EXPECT_GT(fit.explained, 0.95);
    EXPECT_EQ(fit.seen, 1);
    for (int a = 0; a < 3; ++a) {
      const Vector place = 50 * Vector::Unit(a);
      EXPECT_LT((fit.to_volume * place - motion * place).norm(), 0.2);
    }
  }
}

TEST(AffineFit, StaysAtAStartFromWhichNothingIsSeen) {
  std::mt19937 random(4);
  const Volume volume = painted(lattice(Vector::Constant(-60), Vector::Constant(60), 4), folds);
  const Affine start(Eigen::Translation3d(900, 0, 0));
  OwnQueue reference;
  const AffineFit fit = fit_affine(reference.queue, Points(random_landmarks(1000, random)),
                                   ops::upload(volume), start, Freedom::rigid, 8);
  EXPECT_EQ(fit.to_volume.matrix(), start.matrix());
  EXPECT_EQ(fit.merit(), 0);
}

/// The atlas's volume for each of the subject's. It is positive unless the displacement folds.
double expansion(const HostDisplacement& displacement, const Point& place) {
  Eigen::Matrix3f slopes;
  for (int a = 0; a < 3; ++a) {
    const Point step = Eigen::Vector4f::Unit(a).array() * 0.75F;
    slopes.col(a) =
        (displacement.displaced(place + step) - displacement.displaced(place - step)).head<3>() / 1.5F;
  }
  return slopes.determinant();
}

TEST(Deformation, FollowsAHoleThatGrewManyTimesWithoutFoldingAndCanBeInverted) {
  const auto around_hole = [](double radius_mm) {
    return [=](const Vector& place) {
      return static_cast<float>(1 + std::tanh((place.norm() - radius_mm) / 2));
    };
  };
  OwnQueue reference;
  Displacement found;
  for (const double cell_mm : {6, 3}) {
    const Grid grid = lattice(Vector::Constant(-36), Vector::Constant(36), cell_mm);
    found = {deform(reference.queue, ops::upload(painted(grid, around_hole(16))),
                    ops::upload(painted(grid, around_hole(8))), found, 25)
                 .shifts};
  }
  const HostDisplacement displacement(found);
  EXPECT_NEAR(displacement.displaced({0, 16, 0, 0})[1], 8, 1);
  image::for_each_voxel(
      lattice(Vector::Constant(-30), Vector::Constant(30), 1.9), [&](std::size_t, const Vector& at) {
        const Point place = image::point_of(at);
        ASSERT_GT(expansion(displacement, place), 0) << at.transpose();
        ASSERT_LT((displacement.source_of(displacement.displaced(place)) - place).matrix().norm(), 0.1)
            << at.transpose();
        const Point beside = displacement.displaced(place) + Point(3, 0, 0, 0);
        ASSERT_LT((displacement.displaced(displacement.source_of(beside)) - beside).matrix().norm(), 0.1)
            << at.transpose();
      });
}

TEST(Displacement, AlongALineIsWhatItIsAtEachPlace) {
  std::mt19937 random(4);
  const auto random_level = [&](double reach_mm, double cell_mm) {
    const Grid grid = lattice(Vector::Constant(-reach_mm), Vector(reach_mm, reach_mm / 2, 0), cell_mm);
    std::vector<Shift> shifts(grid.voxels());
    for (Shift& shift : shifts) {
      for (int a = 0; a < 3; ++a) shift[a] = static_cast<std::int16_t>(int(random() % 4000) - 2000);
    }
    return level_of(grid, shifts);
  };
  const Displacement levels{random_level(30, 3), random_level(12, 1.5)};
  const HostDisplacement displacement(levels);
  const image::PointMap to_part(image::voxel_to_world(levels.part.grid).inverse());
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
      const Point place = line.start + float(first + i) * line.step;
      in_part += image::Trilinear(levels.part.grid).contains(to_part(place)) ? 1 : 0;
      ASSERT_NEAR(shifts[i], (displacement.displaced(place) - place)[axis], 1e-3) << trial << ' ' << i;
    }
  }
  EXPECT_GT(in_part, 1000);
}

TEST(Deformation, DoesNotFoldBetweenImagesThatHaveNothingInCommon) {
  const Grid grid = lattice(Vector::Constant(-30), Vector::Constant(30), 3);
  OwnQueue reference;
  const Volume other = painted(grid, [](const Vector& place) { return folds(-1.7 * place.reverse()); });
  const HostDisplacement displacement(Displacement{
      deform(reference.queue, ops::upload(other), ops::upload(painted(grid, folds)), {}, 20).shifts});
  image::for_each_voxel(lattice(Vector::Constant(-30), Vector::Constant(30), 1.9),
                        [&](std::size_t, const Vector& at) {
                          ASSERT_GT(expansion(displacement, image::point_of(at)), 0) << at.transpose();
                        });
}

}  // namespace
}  // namespace mixel::registration
