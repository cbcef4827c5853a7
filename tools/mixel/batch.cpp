#include <algorithm>
#include <iostream>

#include "batch/folder_walk.hpp"
#include "batch/summary.hpp"
#include "batch/text.hpp"
#include "batch/workers.hpp"
#include "commands.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "common/segment_options.hpp"
#include "mixel/io/read.hpp"

namespace mixel::cli {
namespace batch {
namespace {

Option& option_named(OptionGroup& group, const std::string& name) {
  return *std::ranges::find(group.options, name, &Option::name);
}

Usage batch_usage() {
  OptionGroup output = output_option_group();
  option_named(output, "no-report").help = "Do not write a report for each scan.";
  option_named(output, "force").help = "Do every scan again, and replace files that no batch made.";
  output.options.insert(output.options.begin(), {"output", "DIR", "The folder for all outputs.", 'o'});
  output.options.push_back({"quiet", "", "Print only warnings and errors.", 'q'});
  OptionGroup input = input_option_group();
  option_named(input, "series") = {"series", "N", "Which series of every DICOM folder, by its index."};
  OptionGroup device = device_option_group();
  option_named(device, "device").repeatable = true;
  option_named(device, "device").help += " Give it once for each device to use.";
  const OptionGroup work{
      "Work",
      {{"jobs", "N", "Scans in hand at once; each takes host memory. Default: one a thread.", 'j'},
       {"queues", "N",
        "Scans on one device at once. Default: up to 4 on a GPU; 1 on a CPU, and on a GPU that may drive a "
        "display unless --chunk-ms is 0."},
       {"shard", "I/N", "Do only every Nth scan, starting with scan I; I counts from 0."},
       {"merge", "", "Segment nothing, and write the table and the index. Give the shards' options too."}}};
  return {
      .command = "mixel batch",
      .synopsis = "INPUT -o DIR [OPTION ...]",
      .summary = "Segment a cohort",
      .description =
          "INPUT is a BIDS data set, a folder of volume files or DICOM folders, or a text file with a path "
          "on each line. Each scan gets the outputs of 'mixel segment', and the cohort gets DIR/volumes.tsv "
          "and DIR/index.html. The same command again does only what is missing or out of date. A bad scan "
          "is recorded, the rest go on, and the exit status is 1.",
      .min_operands = 1,
      .max_operands = 1,
      .groups = {output, work, input, model_option_group(), device},
      .examples = {{"Every T1w image of a BIDS data set", "mixel batch study -o study/derivatives/mixel"},
                   {"A list, on two GPUs", "mixel batch scans.txt -o out --device 0 --device 1 --no-report"},
                   {"The first of eight parts", "mixel batch study -o out --shard 0/8"},
                   {"The table and the index of all parts", "mixel batch study -o out --merge"}}};
}

struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

Shard read_shard(const Arguments& arguments) {
  if (!arguments.has("shard")) return {};
  if (arguments.has("merge")) throw UsageError("--merge joins all shards, so leave out --shard.");
  const std::string text = arguments.text("shard");
  if (const std::size_t slash = text.find('/'); slash != std::string::npos) {
    const Shard shard{parse_number<std::size_t>(text.substr(0, slash), "shard"),
                      parse_number<std::size_t>(text.substr(slash + 1), "shard")};
    if (shard.index < shard.count) return shard;
  }
  throw UsageError("--shard takes I/N with I from 0 to N - 1, such as 0/8, not '" + text + "'.");
}

unsigned read_count(const Arguments& arguments, const std::string& option) {
  const unsigned count = arguments.number(option, 0U);
  if (arguments.has(option) && count == 0) throw UsageError("--" + option + " takes 1 or more.");
  return count;
}

Recipe read_recipe(const Arguments& arguments, const CancelToken& cancel) {
  Recipe recipe{.save = read_save_options(arguments)};
  recipe.save.output.cancel = cancel;
  recipe.options = io::keeping_maps_for(recipe.save, read_model_options(arguments));
  recipe.inputs = read_subject_files(arguments, {}, recipe.options);
  return recipe;
}

WorkOptions read_work_options(const Arguments& arguments, const Recipe& recipe, const CancelToken& cancel) {
  PoolOptions pool{.engine = read_engine_options(arguments),
                   .devices = arguments.texts("device"),
                   .queues = read_count(arguments, "queues"),
                   .model = recipe.options,
                   .with_priors = !recipe.inputs.priors.empty()};
  if (pool.devices.empty()) pool.devices = {pool.engine.device};
  return {pool, read_count(arguments, "jobs"), arguments.has("quiet"), cancel};
}

Cohort read_cohort(const Path& input, const Path& output, const Recipe& recipe, const CancelToken& cancel) {
  if (is_same_file(input, output)) {
    throw InputError("The outputs need a folder of their own, such as " +
                     in_quotes(input / "derivatives" / "mixel") + '.');
  }
  Search search{recipe.options.contrast, recipe.inputs.priors, cancel};
  if (!recipe.inputs.mask.empty()) search.ignored.push_back(recipe.inputs.mask);
  // A bad mask or prior is no fault of the scans.
  for (const Path& shared : search.ignored) io::read_volume(shared, {.cancel = cancel});
  search.ignored.push_back(output);
  return find_cohort(input, search);
}

std::size_t count_with(const io::CohortSummary& summary, io::CohortScan::Status status) {
  return std::ranges::count(summary.scans, status, &io::CohortScan::status);
}

/// Returns the number of scans that are pending, and of those that failed.
std::pair<std::size_t, std::size_t> publish(const Cohort& cohort, const Recipe& recipe, const Ledger& ledger,
                                            bool quiet) {
  using enum io::CohortScan::Status;
  const io::CohortSummary summary = summarise(cohort, recipe, ledger);
  write_summary(summary, recipe, ledger);
  if (!quiet) {
    std::cout << count_of(summary.scans.size(), "scan") << ": " << count_with(summary, done) << " done, "
              << count_with(summary, failed) << " failed, " << count_with(summary, pending) << " pending\n"
              << (ledger.output() / "volumes.tsv").string() << '\n'
              << (ledger.output() / "index.html").string() << std::endl;
  }
  return {count_with(summary, pending), count_with(summary, failed)};
}

int status_after(std::size_t failed, std::size_t of) {
  if (failed == 0) return exit_done;
  print_message("mixel: error: " + std::to_string(failed) + " of " + count_of(of, "scan") + " failed.");
  return exit_failure;
}

int merge(const Cohort& cohort, const Recipe& recipe, const Ledger& ledger, bool quiet) {
  const auto [pending, failed] = publish(cohort, recipe, ledger, quiet);
  if (pending == 0) return status_after(failed, cohort.scans.size());
  throw Error(std::to_string(pending) + " of " + count_of(cohort.scans.size(), "scan") +
              " pending. Run the shards again, and give --merge the same options as them.");
}

int run_batch(const Arguments& arguments) {
  const CancelToken cancel = cancel_on_signals();
  const Path output = arguments.required("output");
  const Shard shard = read_shard(arguments);
  const Recipe recipe = read_recipe(arguments, cancel);
  const WorkOptions work = read_work_options(arguments, recipe, cancel);
  refuse_foreign_folder(output, arguments.has("force"));
  const Cohort cohort = read_cohort(arguments.operands().front(), output, recipe, cancel);
  std::ranges::for_each(cohort.warnings, print_warning);
  const Ledger ledger(output);
  if (arguments.has("merge")) return merge(cohort, recipe, ledger, work.quiet);

  std::vector<Scan> mine;
  for (std::size_t i = 0; i < cohort.scans.size(); ++i) {
    if (i % shard.count == shard.index) mine.push_back(cohort.scans[i]);
  }
  const std::vector<Scan> to_do = scans_to_do(mine, recipe, ledger, work);
  shard.count == 1 ? ledger.clear_all_leftovers() : ledger.clear_leftovers(mine);
  if (!work.quiet) {
    print_notice(count_of(to_do.size(), "scan") + " to do, " + std::to_string(mine.size() - to_do.size()) +
                 " up to date.");
  }
  const Tally tally = work_through(to_do, recipe, ledger, work);
  if (!work.quiet && tally.done > 0) {
    print_notice("Segmented " + count_of(tally.done, "scan") + " in " + fixed(tally.seconds, 2) + " s, " +
                 fixed(static_cast<double>(tally.done) / tally.seconds, 2) + " a second, on " +
                 tally.devices + '.');
  }
  if (shard.count == 1 || is_settled(cohort, recipe, ledger)) publish(cohort, recipe, ledger, work.quiet);
  if (!tally.trouble) return status_after(tally.failed, mine.size());
  print_message("mixel: " + count_of(to_do.size() - tally.done - tally.failed, "scan") +
                " pending. The same command will take up from here.");
  std::rethrow_exception(tally.trouble);
}

}  // namespace
}  // namespace batch

Command batch_command() { return {batch::batch_usage(), batch::run_batch}; }

}  // namespace mixel::cli
