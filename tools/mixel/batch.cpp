#include "batch_run.hpp"
#include "commands.hpp"
#include "support/path_text.hpp"

namespace mixel::cli {
namespace {

Usage batch_usage() {
  std::vector<OptionGroup> groups = batch_option_groups();
  groups[0].options.insert(groups[0].options.begin(), {"output", "DIR", "The folder for all outputs.", 'o'});
  groups[1].options.push_back(
      {"merge", "", "Segment nothing, and write the tables and the index. Give the shards' options too."});
  return {
      .command = "mixel batch",
      .synopsis = "INPUT -o DIR [OPTION ...]",
      .summary = "Segment a cohort",
      .description =
          "INPUT is a BIDS data set, a folder of volume files or DICOM, or a list or table of paths. "
          "Each scan gets the outputs of 'mixel segment', and the cohort gets DIR/volumes.tsv "
          "and DIR/index.html. The same command again does only what is missing or out of date. A bad scan "
          "is recorded, the rest go on, and the exit status is 1.",
      .min_operands = 1,
      .max_operands = 1,
      .groups = groups,
      .examples = {{"Every T1w image of a BIDS data set, with its FLAIR",
                    "mixel batch study -o study/derivatives/mixel --with flair"},
                   {"Atrophy and new lesions for each participant",
                    "mixel batch study -o out --with flair --longitudinal"},
                   {"Which series of a PACS export would be taken", "mixel batch export -o out --dry-run"},
                   {"A list, on two GPUs", "mixel batch scans.txt -o out --device 0 --device 1 --no-report"},
                   {"The first of eight parts", "mixel batch study -o out --shard 0/8"},
                   {"The table and the index of all parts", "mixel batch study -o out --merge"}}};
}

int run_batch(const Arguments& arguments) {
  if (arguments.has("merge") && arguments.has("shard"))
    throw UsageError("--merge joins all shards, so leave out --shard.");
  const std::string output = arguments.required("output");
  study::BatchOptions options = read_batch_options(arguments);
  options.input = support::path_of(arguments.operands().front());
  options.output = support::path_of(output);
  return run_cohort(options, arguments, arguments.has("merge"));
}

}  // namespace

Command batch_command() { return {batch_usage(), run_batch}; }

}  // namespace mixel::cli
