#include <algorithm>
#include <functional>
#include <iostream>
#include <random>

#include "common/console.hpp"
#include "common/process.hpp"
#include "common/segment_options.hpp"
#include "measure/roofline/synthetic_brain.hpp"
#include "network/inference.hpp"
#include "network/kernels.hpp"
#include "ops/resample.hpp"
#include "stages/find/labelling.hpp"
#include "support/platform.hpp"
#include "support/span.hpp"
#include "support/thread_pool.hpp"

namespace mixel::benchmark {
namespace {

using Table = std::vector<std::vector<std::string>>;

cli::Usage convolution_usage() {
  return {
      .command = "mixel-convolution",
      .synopsis = "[OPTION ...]",
      .summary = "Time the networks, and their convolutions beside CLBlast's GEMM",
      .description =
          "It prints the kernels' time for each network, and the rate of each shape of 3x3x3 convolution "
          "beside that of the matrix product with the same arithmetic. tools/network/benchmark.py prints the "
          "same for PyTorch.",
      .groups = {{"Options",
                  {{"variants", "", "Time every variant of the kernels, not only the one in use."}}},
                 cli::device_option_group()},
      .examples = {{"On a GPU", "mixel-convolution --device gpu"}}};
}

/// The first runs compile, and learn the size of chunks.
double median_ms(const std::function<double()>& run) {
  constexpr int warm_ups = 3;
  std::vector<double> times(warm_ups + 9);
  std::ranges::generate(times, run);
  std::sort(times.begin() + warm_ups, times.end());
  return times[(warm_ups + times.size()) / 2];
}

class ConvolutionBench {
 public:
  explicit ConvolutionBench(const EngineOptions& options) : session_(options) {
    for (const network::Layer& layer : network::labeller().layers) {
      if (layer.kind == network::Layer::Kind::cube && (cubes_.empty() || layer.cell > cubes_.back().cell))
        cubes_.push_back(layer);
    }
  }

  const DeviceInfo& device() const { return session_.info(); }

  std::vector<std::string> headings() const {
    std::vector<std::string> row{"", "locator ms", "labeller ms"};
    for (const network::Layer& layer : cubes_)
      row.push_back(std::to_string(layer.outputs) + " at " + std::to_string(layer.cell) + " mm, GFLOP/s");
    return row;
  }

  std::vector<std::string> row_of(const std::optional<compute::ConvolutionVariant>& variant) {
    compute::Device device(&session_, {.network = variant});
    auto& kernels = device.kept<network::Kernels>();
    // As around a whole head.
    const Grid overview =
        image::grid_of({80, 64, 56}, Eigen::Translation3d(-160, -140, -110) * Eigen::Scaling(4.0));
    std::vector row{compute::variant_name(kernels.variant()),
                    cli::fixed(network_ms(device, network::locator(), overview), 2),
                    cli::fixed(network_ms(device, network::labeller(), box_), 2)};
    for (const network::Layer& layer : cubes_) {
      const Grid cells = layer.grid_in(box_);
      const DeviceImage source = noise(cells, layer.inputs);
      const DeviceImage output = network::blank_output(layer, box_);
      row.push_back(rate(layer, cells.voxels(), [&] {
        return kernel_ms(device, [&](Queue& queue) { kernels.launch(queue, layer, source, source, output); });
      }));
    }
    return row;
  }

  /// With the neighbours of each cell already gathered into a row, which is not timed.
  std::vector<std::string> gemm_row() {
    constexpr std::size_t most_floats = std::size_t{1} << 26;
    std::vector<std::string> row{"CLBlast SGEMM", "", ""};
    compute::Device device(&session_);
    Queue queue(device, {pool_});
    for (const network::Layer& layer : cubes_) {
      const std::size_t depth = std::size_t(layer.inputs) * layer.taps();
      const std::size_t cells = std::min(layer.grid_in(box_).voxels(), most_floats / depth);
      const auto rows = noise({{cells, 1, 1}}, depth);
      const auto weights = noise({{depth, 1, 1}}, layer.outputs);
      const auto output = noise({{cells, 1, 1}}, layer.outputs);
      device::Scheduler& scheduler = queue.place({rows, weights, writes(output)});
      scheduler.finish();
      // The host times it, because CLBlast's event covers only the last of its kernels.
      row.push_back(rate(layer, cells, [&] {
        const auto started = std::chrono::steady_clock::now();
        scheduler.gemm({cells,
                        std::size_t(layer.outputs),
                        depth,
                        {rows.storage->buffer.get()},
                        {weights.storage->buffer.get()},
                        {output.storage->buffer.get()}});
        scheduler.take_spans();
        return support::span_since(started).duration_ms;
      }));
    }
    return row;
  }

 private:
  static std::string rate(const network::Layer& layer, std::size_t cells,
                          const std::function<double()>& run) {
    return cli::fixed(layer.flops_per_cell() * static_cast<double>(cells) / median_ms(run) / 1e6, 0);
  }

  double kernel_ms(compute::Device& device, const std::function<void(Queue&)>& work) {
    Queue queue(device, {pool_});
    work(queue);
    Profile profile;
    queue.describe(profile);
    return device::total_ms(profile.spans, Span::Kind::kernel);
  }

  double network_ms(compute::Device& device, const network::Network& network, const Grid& box) {
    const DeviceImage brain = compute::borrowed({brain_.voxels.data(), brain_.grid});
    return median_ms([&] {
      return kernel_ms(device, [&](Queue& queue) {
        network::infer(queue, network, ops::resample(queue, brain, box, {.gain = 0.005F}));
      });
    });
  }

  DeviceImage noise(const Grid& grid, std::size_t channels) {
    std::vector<float> values(grid.voxels() * channels);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::ranges::generate(values, [&] { return uniform(random_); });
    return compute::image_of(grid, std::move(values), ScalarType::float32, channels);
  }

  device::Session session_;
  support::ThreadPool pool_{1};
  const roofline::SyntheticBrain brain_ = roofline::synthetic_anatomy(181);
  const Grid box_ = stages::labeller_box(image::Affine::Identity());
  /// One layer of each resolution.
  std::vector<network::Layer> cubes_;
  std::minstd_rand random_;
};

int run_convolutions(const cli::Arguments& arguments) {
  if (arguments.has("help")) {
    std::cout << cli::help_text(convolution_usage());
    return cli::exit_done;
  }
  ConvolutionBench bench(cli::read_engine_options(arguments));
  Table rows{bench.headings(), bench.row_of({})};
  if (arguments.has("variants")) {
    for (const auto& variant : compute::tunable_convolutions(bench.device()))
      rows.push_back(bench.row_of(variant));
  }
  if (device::has_clblast) rows.push_back(bench.gemm_row());
  std::cout << bench.device().name << "\n\n"
            << cli::format_table(rows, 'l' + std::string(rows[0].size() - 1, 'r')) << std::flush;
  return cli::exit_done;
}

}  // namespace
}  // namespace mixel::benchmark

int main(int argc, char** argv) {
  using namespace mixel;
  const cli::Usage usage = benchmark::convolution_usage();
  cli::run_and_exit(usage.command, [&] {
    return benchmark::run_convolutions({usage, support::command_line(argc, argv)});
  });
}
