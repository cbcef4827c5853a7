#include <fmt/core.h>

#include <iostream>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "common/segment_options.hpp"
#include "compute/tuning_store.hpp"
#include "measure/roofline/svg.hpp"
#include "measure/roofline/synthetic_brain.hpp"
#include "measure/tuning/builder.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"

namespace mixel::cli {
namespace {

Usage tune_usage() {
  return {.command = "mixel tune",
          .synopsis = "[OPTION ...]",
          .summary = "Find the fastest form of the kernels for a device, and remember it",
          .description =
              "For the model's kernels and then for the network's, it tries vector widths, group sizes and "
              "voxels "
              "per work-item on the atlas's own brain, and rejects any that disagrees with the reference. "
              "Later runs "
              "on this device and driver use the best. Each variant is compiled, so it takes minutes. Keep "
              "the device "
              "free of other work meanwhile.",
          .groups = {{"Options",
                      {{"reset", "", "Forget what was remembered for the device."},
                       {"quiet", "", "Print only warnings and errors.", 'q'}}},
                     device_option_group()},
          .examples = {{"The best device", "mixel tune"},
                       {"Back to the default", "mixel tune --device cpu --reset"}}};
}

std::string outcome_text(const tuning::Outcome& outcome) {
  using Verdict = tuning::Outcome::Verdict;
  if (outcome.verdict == Verdict::rejected) return "rejected: " + outcome.reason;
  const char* loss = outcome.ratio > 1 ? "slower" : "not clearly faster";
  return fmt::format("{:>9}  {:7.2f}  {}", roofline::figure_text(outcome.time_ms), outcome.ratio,
                     outcome.verdict == Verdict::best ? "best so far" : loss);
}

std::string trial_row(const tuning::ModelSearch::Trial& trial) {
  const tuning::KernelVariant& variant = trial.variant;
  // A group works through one block, of up to 64 strips.
  constexpr std::size_t block_voxels = std::size_t{64} * compute::KernelVariant::most_lanes;
  return fmt::format("{:5}  {:4}  {:5}  {:11}  {:10}  {}", variant.lanes, variant.rows, variant.group_size(),
                     block_voxels / variant.group_size(), compute::reads_name(variant.neighbour_reads),
                     outcome_text(trial));
}

std::string trial_row(const tuning::NetworkSearch::Trial& trial) {
  const auto& [lanes, run, group_size] = trial.variant;
  return fmt::format("{:5}  {:4}  {:5}  {}", lanes, run, group_size, outcome_text(trial));
}

struct Variants {
  tuning::KernelVariant model;
  tuning::ConvolutionVariant network;
};

Variants search_on(const DeviceInfo& device, EngineOptions engine_options, bool quiet,
                   const CancelToken& cancel) {
  const auto print = [quiet](const std::string& line) {
    clear_progress();
    if (!quiet) std::cout << line << std::endl;
  };
  const auto print_trial = [&](const auto& trial) { print(trial_row(trial)); };
  const auto print_best = [&](const auto& best, const auto& usual) {
    print("\nBest: " + compute::variant_name(best) + (best == usual ? " (the default)" : ""));
  };
  // About as many voxels as a brain at 1 mm, in a size that no strip or block divides.
  const roofline::SyntheticBrain brain = roofline::synthetic_anatomy(171);
  const Input input({brain.voxels.data(), brain.grid});
  // The same rounds for every variant.
  const PipelineOptions options{.model = {.iterations = 10, .tolerance = 0}};
  Control control{.cancel = cancel};
  if (!quiet)
    control.on_progress = [](const Progress& progress) { show_progress("reference", progress.done); };
  const Result reference = Engine({.device = "reference"}).analyse(input, options, control);
  engine_options.device = std::to_string(device.index);
  engine_options.on_notice = nullptr;

  Variants best;
  print(device.name +
        "\n\nThe model's kernels\nlanes  rows  group  voxels/item  neighbours  kernel ms  to best");
  best.model = tuning::ModelSearch::best(
      compute::default_variant(device), compute::tunable_variants(device),
      tuning::device_builder(engine_options, input, options, reference, cancel), print_trial);
  print_best(best.model, compute::default_variant(device));

  print("\nThe network's kernels\nlanes   run  group  kernel ms  to best");
  const tuning::ConvolutionVariant usual = compute::default_convolution(device::Session(engine_options));
  best.network = tuning::NetworkSearch::best(
      usual, compute::tunable_convolutions(device),
      tuning::network_builder(engine_options, input.channels[0], cancel), print_trial);
  print_best(best.network, usual);
  return best;
}

int run_tune(const Arguments& arguments) {
  const bool quiet = arguments.has("quiet");
  const CancelToken cancel = cancel_on_signals();
  const EngineOptions engine_options = read_engine_options(arguments);
  const DeviceInfo device = Engine(engine_options).device();
  if (device.type == DeviceInfo::Type::reference) {
    throw UsageError("The reference has no kernels to tune. Choose an OpenCL device.");
  }
  const compute::TuningStore store(support::cache_folder(), device);
  if (arguments.has("reset")) {
    for (const std::filesystem::path& file : {store.file(), store.convolution_file()}) {
      std::error_code error;
      std::filesystem::remove(file, error);
      if (std::error_code unknown; std::filesystem::is_regular_file(file, unknown))
        throw OutputError("Cannot remove " + support::text_of(file) + ": " + error.message() + '.');
    }
    if (!quiet) print_notice(device.name + " now uses the default kernels.");
    return exit_done;
  }

  const Variants best =
      await(in_background([=] { return search_on(device, engine_options, quiet, cancel); }), cancel);
  if (!store.store(best.model) || !store.store_convolution(best.network)) {
    print_warning(
        "The result cannot be saved, so later runs will not use it. Set MIXEL_CACHE_DIR to a writable "
        "folder.");
  } else if (!quiet) {
    print_notice("Wrote " + support::text_of(store.file()) + " and " +
                 support::text_of(store.convolution_file()) + '.');
  }
  return exit_done;
}

}  // namespace

Command tune_command() { return {tune_usage(), run_tune}; }

}  // namespace mixel::cli
