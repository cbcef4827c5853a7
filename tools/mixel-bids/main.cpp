// `mixel batch` with the command line of a BIDS App.

#include <algorithm>
#include <iostream>

#include "common/manual.hpp"
#include "common/process.hpp"
#include "mixel/batch_run.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"

namespace mixel::cli {
namespace {

Usage bids_usage() {
  std::vector<OptionGroup> groups = batch_option_groups();
  groups.insert(groups.begin(),
                with_about_options({"BIDS App",
                                    {{"participant-label", "LABEL ...",
                                      "The subjects to do, with or without 'sub-'. Default: all.", 0, true},
                                     {"session-label", "LABEL ...",
                                      "The sessions to do, with or without 'ses-'. Default: all.", 0, true},
                                     {"skip-bids-validator", "",
                                      "For callers that always give it: mixel runs no validator."}}}));
  return {.command = "mixel-bids",
          .synopsis = "BIDS_DIR OUT participant|group [--participant-label LABEL ...] [OPTION ...]",
          .summary = "Segment a BIDS data set, as a BIDS App",
          .description =
              "The level 'participant' segments, as 'mixel batch' does; runs for different subjects may "
              "share OUT. "
              "The level 'group' writes OUT/volumes.tsv and OUT/index.html, and needs the same options. "
              "An option may be spelt with '_' for '-', and --n_cpus or --nprocs stands for --threads.",
          .max_operands = 3,
          .groups = groups,
          .examples = {{"Two subjects", "mixel-bids study out participant --participant-label 01 02"},
                       {"The tables and the index", "mixel-bids study out group"}}};
}

/// With each option under mixel's name for it, and said again before each further label.
std::vector<std::string> in_mixel_spelling(const std::vector<std::string>& words) {
  std::vector<std::string> spelt;
  std::string label_option;
  for (std::string word : words) {
    if (word.starts_with('-')) {
      const std::size_t end = std::min(word.find('='), word.size());
      std::string name = word.substr(0, end);
      if (name.starts_with("--")) std::ranges::replace(name, '_', '-');
      if (name == "--n-cpus" || name == "--nprocs") name = "--threads";
      word.replace(0, end, name);
      label_option = word == "--participant-label" || word == "--session-label" ? word : "";
    } else if (!label_option.empty() && spelt.back() != label_option) {
      spelt.push_back(label_option);
    }
    spelt.push_back(word);
  }
  return spelt;
}

std::vector<std::string> labels_of(const Arguments& arguments, const std::string& option,
                                   const std::string& prefix) {
  std::vector<std::string> labels = arguments.texts(option);
  for (std::string& label : labels) label.erase(0, label.starts_with(prefix) ? prefix.size() : 0);
  return labels;
}

int run_app(const std::vector<std::string>& words) {
  const Usage usage = bids_usage();
  const Arguments arguments(usage, in_mixel_spelling(words));
  if (arguments.has("help")) std::cout << help_text(usage);
  if (arguments.has("help") || print_about(arguments, usage)) return exit_done;
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.size() < 3)
    throw UsageError("An argument is missing. The form is: " + usage.command + ' ' + usage.synopsis);
  const bool is_group = operands[2] == "group";
  if (!is_group && operands[2] != "participant")
    throw UsageError("The level is 'participant' or 'group', not '" + operands[2] + "'.");
  if (is_group && arguments.has("shard"))
    throw UsageError("The level 'group' joins all shards, so leave out --shard.");
  study::BatchOptions options = read_batch_options(arguments);
  options.input = support::path_of(operands[0]);
  options.output = support::path_of(operands[1]);
  options.search.participants = labels_of(arguments, "participant-label", "sub-");
  options.search.sessions = labels_of(arguments, "session-label", "ses-");
  options.summarises = options.search.participants.empty() && options.search.sessions.empty();
  return run_cohort(options, arguments, is_group);
}

}  // namespace
}  // namespace mixel::cli

int main(int argc, char** argv) {
  mixel::cli::run_and_exit("mixel-bids",
                           [=] { return mixel::cli::run_app(mixel::support::command_line(argc, argv)); });
}
