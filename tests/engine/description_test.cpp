// A model that neither the kernels nor the reference were written for.

#include <random>

#include "device/each_device.hpp"
#include "engine/run.hpp"
#include "fixtures.hpp"
#include "gathered.hpp"
#include "model/unpack.hpp"
#include "support/thread_pool.hpp"
#include "wider_model.hpp"

namespace mixel::testing {
namespace {

/// The phantom is in bands along x.
enum Band { csf_band, wall_band, wm_band, outlier_band, more_wm_band, gm_band, dark_gm_band, band_count };
constexpr std::size_t band_width = 8;
const Grid banded_grid{{band_count * band_width, 20, 16}};

Band band_of(std::size_t voxel) { return static_cast<Band>(voxel % banded_grid.size[0] / band_width); }
double wm_in_wall(std::size_t voxel) {
  return 0.25 + 0.5 * (static_cast<double>(voxel % band_width) + 0.5) / band_width;
}

std::vector<float> banded_channel(const std::array<double, band_count>& means, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise(0, 3);
  std::vector<float> voxels(banded_grid.voxels());
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    const double mixed = std::lerp(means[csf_band], means[wm_band], wm_in_wall(i));
    voxels[i] = static_cast<float>((band_of(i) == wall_band ? mixed : means[band_of(i)]) + noise(random));
  }
  return voxels;
}

double mean_in(Band band, const VoxelMap& map) {
  const std::vector<float> values = map.to_vector();
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) total += band_of(i) == band ? values[i] : 0;
  return total * int{band_count} / static_cast<double>(values.size());
}

struct Described {
  Result result;
  std::vector<VoxelMap> parts;
};

Described fit_bands(device::Session* session, const model::Description& description) {
  const std::vector<float> first = banded_channel({30, 0, 130, 110, 130, 80, 58}, 1);
  const std::vector<float> second = banded_channel({200, 0, 130, 300, 130, 90, 70}, 2);
  Input input(ImageView(first.data(), banded_grid));
  input.channels.emplace_back(second.data(), banded_grid);
  const Options options{.smoothing = 0.3, .estimate_bias = false, .start_means = {32, 82, 127, 197, 93, 128}};
  support::ThreadPool pool(1);
  compute::Device device(session);
  Queue queue(device, {pool});
  const Control control;
  engine::Timeline timeline(control);
  engine::Run run(queue, gathered(queue, input, options), description, options, timeline);
  run.converge(30, 1e-4, {});
  const engine::Fitted fitted = run.classify();
  Described described{engine::describe(fitted)};
  engine::ResultMemory memory(queue, banded_grid, 1);
  for (auto& task : engine::collect(queue, fitted, options, memory, described.result)) task.get();
  const auto parts = ops::download_packed<std::uint8_t>(queue, fitted.maps.parts);
  for (int part = 0; part < description.parts(); ++part)
    described.parts.push_back(model::part_map(run.brain(), parts, part));
  return described;
}

void expect_bands_found(const Described& found) {
  const Result& result = found.result;
  expect_well_formed(result, std::vector<bool>(banded_grid.voxels(), true));
  EXPECT_LT(mean_in(wall_band, result.fractions[1]), 0.01);
  const std::vector<float> wm = result.fractions[2].to_vector();
  for (std::size_t i = 0; i < wm.size(); ++i) {
    if (band_of(i) != wall_band) continue;
    ASSERT_NEAR(wm[i], wm_in_wall(i), 0.15) << "voxel " << i;
  }

  EXPECT_GT(mean_in(dark_gm_band, found.parts.at(0)), 0.95);
  EXPECT_LT(mean_in(gm_band, found.parts[0]), 0.05);
  EXPECT_GT(mean_in(dark_gm_band, result.fractions[1]), 0.98);
  EXPECT_NEAR(result.classes[1].mean[0], 80, 1);

  EXPECT_GT(mean_in(outlier_band, found.parts.at(1)), 0.95);
  EXPECT_LT(mean_in(wm_band, found.parts[1]), 0.01);
  EXPECT_GT(mean_in(outlier_band, result.fractions[2]), 0.95);
  EXPECT_NEAR(result.classes[2].mean[1], 130, 1);
}

TEST(Description, AloneAddsAPairASecondGaussianAnOutlierClassAndAStateAxis) {
  const Result chain = fit_bands(nullptr, model::tissue_chain(3)).result;
  EXPECT_GT(mean_in(wall_band, chain.fractions[1]), 0.1) << "the usual model must fail here";

  ASSERT_EQ(wider_model().state_axes(), 2);
  expect_bands_found(fit_bands(nullptr, wider_model()));
  on_each_device([](device::Session& session) { expect_bands_found(fit_bands(&session, wider_model())); });
}

}  // namespace
}  // namespace mixel::testing
