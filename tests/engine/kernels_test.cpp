// Each pass on each device against the reference, on seeded random brains and parameters.

#include "device/each_device.hpp"
#include "engine/device_work.hpp"
#include "fixtures.hpp"
#include "gathered.hpp"
#include "model/estimate.hpp"
#include "stages/fit/anatomical_model.hpp"
#include "support/thread_pool.hpp"
#include "wider_model.hpp"

namespace mixel::testing {
namespace {

/// Of a sum, as a share of the largest sum of its pass.
constexpr double sum_tolerance = 2e-5;
constexpr int share_tolerance = model::whole_share / 2000;

struct KernelCase {
  std::string name;
  engine::ModelShape shape;
  /// Unset: the device's own.
  std::optional<compute::KernelVariant> variant;
};

void expect_same_sums(const model::Sums& device, const model::Sums& reference) {
  const double largest = std::ranges::max(reference.values());
  ASSERT_GT(largest, 100);
  for (std::size_t i = 0; i < reference.values().size(); ++i) {
    ASSERT_NEAR(device.values()[i], reference.values()[i], sum_tolerance * largest) << "sum " << i;
  }
  // Squared residuals are far smaller than the weights, so they need a scale of their own.
  for (int q = 0; q < reference.quantities(); ++q) {
    ASSERT_NEAR(device.of(q), reference.of(q), 1e-3 * std::abs(reference.of(q)) + 1e-7 * largest)
        << "quantity " << q;
  }
}

template <class T>
void expect_same_shares(const model::Packed<T>& device, const model::Packed<T>& reference, int tolerance) {
  ASSERT_EQ(device.size(), reference.size());
  for (std::size_t i = 0; i < reference.size(); ++i) {
    ASSERT_NEAR(device.data()[i], reference.data()[i], tolerance) << "share " << i;
  }
}

double between(std::mt19937& random, double low, double high) {
  return std::uniform_real_distribution(low, high)(random);
}

/// Two contrasts, and a mask that has lost a random cap and has holes.
struct RandomSubject {
  explicit RandomSubject(std::mt19937& random) {
    PhantomOptions options{.noise = between(random, 0.02, 0.08), .seed = unsigned(random())};
    for (int a = 0; a < 3; ++a) {
      options.size[a] = 22 + random() % 32;
      options.spacing_mm[a] = between(random, 0.5, 3);
    }
    t1 = make_phantom(options);
    options.means = {200, 95, 70};
    ++options.seed;
    t2 = make_phantom(options);
    mask = t1.truth;
    const std::size_t cut = random() % (mask.size() / 3);
    for (std::size_t i = 0; i < mask.size(); ++i) {
      if (i < cut || random() % 80 == 0) mask[i] = 0;
    }
  }

  Input input_for(const engine::ModelShape& shape) const {
    Input input = t1.view();
    input.mask = ImageView(mask.data(), t1.grid);
    if (shape.channels == 2) input.channels.push_back(t2.view());
    for (int k = 0; k < shape.model.tissues() && shape.model.priors == model::Description::Priors::given; ++k)
      input.priors.emplace_back(t1.fractions[k % 3].data(), t1.grid);
    return input;
  }

  Phantom t1;
  Phantom t2;
  std::vector<std::uint8_t> mask;
};

/// Each class but the first is ruled out in some voxels, and in some whole strips, which kernels skip.
DeviceImage random_atlas(const ops::Strips& strips, int maps, std::mt19937 random) {
  const model::Layout& layout = *strips.layout;
  DeviceImage image = strips.packed(ScalarType::uint8, maps);
  const auto priors = ops::packed_values<std::uint8_t>(image);
  for (std::size_t strip = 0; strip < layout.strips.size(); ++strip) {
    for (int k = 0; k < maps; ++k) {
      const unsigned quarters_possible = k == 0 ? 4 : random() % 5;
      for (int i = 0; i < model::strip_voxels; ++i) {
        const bool possible = layout.strips[strip].has(i) && random() % 4 < quarters_possible;
        priors.strip(strip, k)[i] = possible ? 1 + random() % 255 : 0;
      }
    }
  }
  return image;
}

/// A subject with its passes, on a device or on the reference.
struct Passes {
  Passes(Queue& on, const Input& input, const engine::ModelShape& shape, const std::mt19937& random)
      : queue(on),
        brain(gathered(queue, input, {.classes = shape.model.tissues()})),
        maps(brain.strips, shape, true) {
    if (shape.model.priors == model::Description::Priors::atlas)
      brain.priors = random_atlas(brain.strips, shape.model.prior_maps(), random);
    work = engine::voxel_work(queue, brain, shape, maps);
  }

  template <class T>
  model::Packed<T> download(DeviceImage engine::Maps::*map) const {
    return ops::download_packed<T>(queue, maps.*map);
  }

  Queue& queue;
  engine::Brain brain;
  engine::Maps maps;
  std::unique_ptr<model::VoxelWork> work;
};

model::Round first_round(const model::Brain& brain, const engine::ModelShape& shape, std::mt19937& random) {
  const Fit start{brain.start, std::vector<model::BiasField>(brain.channels()), brain.scales,
                  brain.layout->axes};
  const model::Estimator completed(shape.model, start, false);
  const bool has_atlas = shape.model.priors == model::Description::Priors::atlas;
  model::Round round{.mixture = model::mixture_of(shape.model, completed.fit().tissues, brain.channels()),
                     .fields = start.fields,
                     .neighbour_weights = model::mrf_weights(brain.layout->grid, shape.neighbours),
                     .prior_weight = has_atlas ? 1 : between(random, 0.1, 1.5)};
  for (model::BiasField& field : round.fields) {
    for (int i = 0; i < std::ssize(field.coefficients); ++i) {
      constexpr int side = model::BiasField::side;
      if (i % side + i / side % side + i / side / side > model::bias_degree) continue;
      field.coefficients[i] = between(random, -0.04, 0.04);
    }
  }
  return round;
}

void expect_same_passes(model::VoxelWork& device, model::VoxelWork& reference, const model::Brain& brain,
                        const engine::ModelShape& shape, std::mt19937& random) {
  const model::Sums probed = reference.probe_noise(model::noise_probe(brain));
  expect_same_sums(device.probe_noise(model::noise_probe(brain)), probed);
  const model::NoiseFilter filter =
      model::noise_filter(brain, model::noise_of(probed, brain), between(random, 0.05, 0.4));
  device.filter_noise(filter);
  reference.filter_noise(filter);

  model::Round round = first_round(brain, shape, random);
  expect_same_sums(device.sweep(round), reference.sweep(round));
  round.smoothing = between(random, 0.1, 1.5);
  round.interior = between(random, 0.5, 3);
  expect_same_sums(device.sweep(round), reference.sweep(round));
  round.damping = between(random, 0.1, 0.5);
  // The blocks that are left out lose their states, and the next sweep must do without.
  for (const int thinning : {1, 2, 1}) {
    round.thinning = thinning;
    expect_same_sums(device.sweep(round), reference.sweep(round));
  }
  expect_same_sums(device.classify(round), reference.classify(round));
}

/// Two more sweeps from what `passes` has saved, and the sums of the maps after them.
model::Sums resumed_sums(const Passes& passes, const engine::ModelShape& shape, const model::Round& round) {
  const auto work = engine::voxel_work(passes.queue, passes.brain, shape, passes.maps);
  work->resume(passes.work->saved());
  work->sweep(round);
  work->sweep(round);
  return work->classify(round);
}

class KernelsAgainstReference : public ::testing::TestWithParam<KernelCase> {};

TEST_P(KernelsAgainstReference, AgreeInEveryPass) {
  const engine::ModelShape& shape = GetParam().shape;
  support::ThreadPool pool(2);
  on_each_device([&](device::Session& session) {
    compute::Device device(&session, {.model = GetParam().variant});
    compute::Device host(nullptr);
    Queue on_device(device, {pool});
    Queue on_host(host, {pool});
    std::mt19937 random(3);
    std::vector<std::uint8_t> found_labels;
    std::vector<std::uint8_t> expected_labels;
    for (int trial = 0; trial < 6; ++trial) {
      SCOPED_TRACE("trial " + std::to_string(trial));
      const RandomSubject subject(random);
      const Passes found(on_device, subject.input_for(shape), shape, random);
      const Passes expected(on_host, subject.input_for(shape), shape, random);
      expect_same_passes(*found.work, *expected.work, expected.brain, shape, random);

      using engine::Maps;
      ASSERT_EQ(expected.download<std::uint16_t>(&Maps::posteriors).maps(), shape.model.tissues());
      ASSERT_EQ(expected.download<std::uint8_t>(&Maps::parts).maps(), shape.model.parts());
      for (const auto map : {&Maps::fractions, &Maps::posteriors})
        expect_same_shares(found.download<std::uint16_t>(map), expected.download<std::uint16_t>(map),
                           share_tolerance);
      expect_same_shares(found.download<std::uint8_t>(&Maps::parts),
                         expected.download<std::uint8_t>(&Maps::parts), 1);
      std::ranges::copy(on_device.download<std::uint8_t>(found.maps.labels),
                        std::back_inserter(found_labels));
      std::ranges::copy(on_host.download<std::uint8_t>(expected.maps.labels),
                        std::back_inserter(expected_labels));

      model::Round round = first_round(expected.brain, shape, random);
      round.smoothing = 1;
      const model::Sums resumed = resumed_sums(found, shape, round);
      expect_same_sums(resumed, resumed_sums(expected, shape, round));
      // Those sweeps have left what was saved alone.
      EXPECT_TRUE(std::ranges::equal(resumed.values(), resumed_sums(found, shape, round).values()));
    }
    EXPECT_LE(differing_share(found_labels, expected_labels), label_tolerance);
  });
}

constexpr compute::KernelVariant gpu_shape{.lanes = 1, .rows = 8};

INSTANTIATE_TEST_SUITE_P(
    Shapes, KernelsAgainstReference,
    ::testing::Values(
        KernelCase{"default"}, KernelCase{"gpu_shape", {}, gpu_shape},
        KernelCase{"two_channels_four_classes_priors_26_neighbours", {model::tissue_chain(4, true), 2, 26}},
        KernelCase{"two_state_axes", {wider_model(), 2}},
        KernelCase{"anatomical", {stages::anatomical_model({Contrast::t1})}},
        KernelCase{"anatomical_gpu_shape", {stages::anatomical_model({Contrast::t1})}, gpu_shape},
        KernelCase{"anatomical_two_channels", {stages::anatomical_model({Contrast::t1, Contrast::t2}), 2}}),
    [](const auto& tested) { return tested.param.name; });

}  // namespace
}  // namespace mixel::testing
