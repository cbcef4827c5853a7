// Each pass on each device against the reference, with the same parameters.

#include "device/each_device.hpp"
#include "engine/device_work.hpp"
#include "fixtures.hpp"
#include "model/reference.hpp"
#include "support/thread_pool.hpp"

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

void expect_same_shares(const model::Packed<std::uint16_t>& device,
                        const model::Packed<std::uint16_t>& reference) {
  ASSERT_GT(reference.size(), 0);
  for (std::size_t i = 0; i < reference.size(); ++i) {
    ASSERT_NEAR(device.data()[i], reference.data()[i], share_tolerance) << "share " << i;
  }
}

model::Round first_round(const model::Brain& brain, const Options& options) {
  model::Round round{
      .mixture = model::mixture_of(model::tissue_chain(options.classes), brain.start, brain.channels()),
      .fields = std::vector<model::BiasField>(brain.channels()),
      .neighbour_weights = model::mrf_weights(brain.layout->grid, options.neighbours),
      .prior_weight = 0.7};
  std::mt19937 random(3);
  for (model::BiasField& field : round.fields) {
    for (int i = 0; i < std::ssize(field.coefficients); ++i) {
      constexpr int side = model::BiasField::side;
      if (i % side + i / side % side + i / side / side > model::bias_degree) continue;
      field.coefficients[i] = std::uniform_real_distribution(-0.04, 0.04)(random);
    }
  }
  return round;
}

class KernelsAgainstReference : public ::testing::TestWithParam<KernelCase> {};

TEST_P(KernelsAgainstReference, AgreeInEveryPass) {
  const engine::ModelShape& shape = GetParam().shape;
  const PhantomOptions t1_options{.size = {53, 41, 35}, .spacing_mm = {0.9, 1, 1.6}, .noise = 0.05};
  PhantomOptions t2_options = t1_options;
  t2_options.means = {200, 95, 70};
  t2_options.seed = 2;
  const Phantom t1 = make_phantom(t1_options);
  const Phantom t2 = make_phantom(t2_options);
  Input input = t1.view();
  if (shape.channels == 2) input.channels.push_back(t2.view());
  for (int k = 0; k < shape.model.tissues() && shape.model.prior_maps() > 0; ++k)
    input.priors.emplace_back(t1.fractions[k % 3].data(), t1.grid);
  const Options options{
      .classes = shape.model.tissues(), .neighbours = shape.neighbours, .keep_posteriors = true};
  support::ThreadPool pool(2);
  const model::Brain brain = model::gather_brain(input, options, {pool});

  on_each_device([&](device::Session& session) {
    engine::Kernels kernels(session, shape,
                            GetParam().variant.value_or(compute::default_variant(session.info())));
    compute::Workspace workspace(session);
    engine::DeviceWork device(session, workspace, kernels, brain, true, {pool});
    const auto reference = model::reference_work(brain, shape.model, true, {});

    const model::Sums probed = reference->probe_noise(model::noise_probe(brain));
    expect_same_sums(device.probe_noise(model::noise_probe(brain)), probed);
    const model::NoiseFilter filter = model::noise_filter(brain, model::noise_of(probed, brain), 0.2);
    device.filter_noise(filter);
    reference->filter_noise(filter);

    model::Round round = first_round(brain, options);
    expect_same_sums(device.sweep(round), reference->sweep(round));
    round.smoothing = 0.8;
    round.interior = 2;
    expect_same_sums(device.sweep(round), reference->sweep(round));
    round.damping = 0.3;
    expect_same_sums(device.sweep(round), reference->sweep(round));
    expect_same_sums(device.classify(round), reference->classify(round));

    const model::Maps found = device.maps();
    const model::Maps expected = reference->maps();
    expect_same_shares(found.fractions, expected.fractions);
    expect_same_shares(found.posteriors, expected.posteriors);
    const auto labels = [](const model::Maps& maps) {
      return std::vector(maps.labels.data(), maps.labels.data() + maps.labels.size());
    };
    EXPECT_LE(differing_share(labels(found), labels(expected)), label_tolerance);
  });
}

INSTANTIATE_TEST_SUITE_P(
    Shapes, KernelsAgainstReference,
    ::testing::Values(KernelCase{"default", {}, {}},
                      KernelCase{"gpu_shape", {}, compute::KernelVariant{.lanes = 1, .rows = 8}},
                      KernelCase{"two_channels_four_classes_priors_26_neighbours",
                                 {model::tissue_chain(4, true), 2, 26},
                                 {}}),
    [](const auto& tested) { return tested.param.name; });

}  // namespace
}  // namespace mixel::testing
