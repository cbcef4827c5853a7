#include <fmt/core.h>

#include <iostream>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "common/segment_options.hpp"
#include "compute/tuning_store.hpp"
#include "roofline/svg.hpp"
#include "roofline/synthetic_brain.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"
#include "tuning/builder.hpp"

namespace mixel::cli {
namespace {

Usage tune_usage() {
  return {
      .command = "mixel tune",
      .synopsis = "[OPTION ...]",
      .summary = "Find the fastest form of the kernels for a device, and remember it",
      .description =
          "It tries vector widths, group sizes, voxels per work-item and ways to read a voxel's "
          "neighbours on the "
          "atlas's own brain, and rejects any that disagrees with the reference. Later runs on this device "
          "and driver use the best. "
          "Each variant is compiled, so it takes minutes. Keep the device free of other work meanwhile.",
      .groups = {{"Options",
                  {{"reset", "", "Forget what was remembered for the device."},
                   {"quiet", "", "Print only warnings and errors.", 'q'}}},
                 device_option_group()},
      .examples = {{"The best device", "mixel tune"},
                   {"Back to the default", "mixel tune --device cpu --reset"}}};
}

void print_trial(const tuning::Trial& trial) {
  using Verdict = tuning::Trial::Verdict;
  const tuning::KernelVariant& variant = trial.variant;
  // A group works through one block, of up to 64 strips.
  constexpr std::size_t block_voxels = std::size_t{64} * compute::KernelVariant::most_lanes;
  const char* loss = trial.ratio > 1 ? "slower" : "not clearly faster";
  const std::string outcome =
      trial.verdict == Verdict::rejected
          ? "rejected: " + trial.reason
          : fmt::format("{:>9}  {:7.2f}  {}", roofline::figure_text(trial.time_ms), trial.ratio,
                        trial.verdict == Verdict::best ? "best so far" : loss);
  clear_progress();
  std::cout << fmt::format("{:5}  {:4}  {:5}  {:11}  {:10}  {}\n", variant.lanes, variant.rows,
                           variant.group_size(), block_voxels / variant.group_size(),
                           compute::reads_name(variant.neighbour_reads), outcome)
            << std::flush;
}

tuning::KernelVariant search_on(const DeviceInfo& device, EngineOptions engine_options, bool quiet,
                                const CancelToken& cancel) {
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
  clear_progress();
  if (!quiet)
    std::cout << device.name << "\n\nlanes  rows  group  voxels/item  neighbours  kernel ms  to best\n"
              << std::flush;
  return tuning::find_best_variant(compute::default_variant(device), compute::tunable_variants(device),
                                   tuning::device_builder(engine_options, input, options, reference, cancel),
                                   [&](const tuning::Trial& trial) {
                                     if (!quiet) print_trial(trial);
                                   });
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
    std::error_code error;
    std::filesystem::remove(store.file(), error);
    if (store.load())
      throw OutputError("Cannot remove " + support::text_of(store.file()) + ": " + error.message() + '.');
    if (!quiet) print_notice(device.name + " now uses the default kernels.");
    return exit_done;
  }

  const tuning::KernelVariant best =
      await(in_background([=] { return search_on(device, engine_options, quiet, cancel); }), cancel);
  const bool is_default = best == compute::default_variant(device);
  if (!quiet)
    std::cout << "\nBest: " << compute::variant_name(best) << (is_default ? " (the default)" : "")
              << std::endl;
  if (!store.store(best)) {
    print_warning(
        "The result cannot be saved, so later runs will not use it. Set MIXEL_CACHE_DIR to a writable "
        "folder.");
  } else if (!quiet) {
    print_notice("Wrote " + support::text_of(store.file()) + '.');
  }
  return exit_done;
}

}  // namespace

Command tune_command() { return {tune_usage(), run_tune}; }

}  // namespace mixel::cli
