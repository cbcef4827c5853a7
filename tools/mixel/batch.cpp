#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "common/remedies.hpp"
#include "common/segment_options.hpp"
#include "study/batch.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace mixel::cli {
namespace {

using study::Shard;
using support::count_of;
using Status = io::CohortScan::Status;

Option& option_named(OptionGroup& group, const std::string& name) {
  return *std::ranges::find(group.options, name, &Option::name);
}

Usage batch_usage() {
  OptionGroup output = option_group(SettingGroup::output);
  option_named(output, "no-report").help = "Do not write a report for each scan.";
  option_named(output, "force").help = "Do every scan again, and replace files that no batch made.";
  output.options.insert(output.options.begin(), {"output", "DIR", "The folder for all outputs.", 'o'});
  output.options.push_back({"quiet", "", "Print only warnings and errors.", 'q'});
  OptionGroup input = option_group(SettingGroup::input);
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
      .groups = {output, work, input, option_group(SettingGroup::model), device},
      .examples = {{"Every T1w image of a BIDS data set", "mixel batch study -o study/derivatives/mixel"},
                   {"A list, on two GPUs", "mixel batch scans.txt -o out --device 0 --device 1 --no-report"},
                   {"The first of eight parts", "mixel batch study -o out --shard 0/8"},
                   {"The table and the index of all parts", "mixel batch study -o out --merge"}}};
}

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

void show_scans(std::size_t count, std::size_t to_do) {
  show_progress(std::to_string(count) + " of " + std::to_string(to_do) + " scans",
                static_cast<double>(count) / static_cast<double>(to_do));
}

study::Listener printing_listener(bool quiet) {
  study::Listener listener{.warned = print_warning, .explain = with_remedy};
  listener.finished = [quiet](const io::CohortScan& scan, std::size_t count, std::size_t to_do) {
    if (scan.status != Status::done) print_message("mixel: error: " + scan.name + ": " + scan.error);
    for (const std::string& warning : scan.warnings) print_warning(scan.name + ": " + warning);
    if (scan.verdict && scan.verdict != Verdict::pass) {
      std::string message = scan.name + ": the verdict is '" + verdict_name(*scan.verdict) + "'.";
      for (const std::string& reason : scan.reasons) {
        if (std::ranges::count(scan.warnings, reason) == 0) message += "\n  " + reason;
      }
      print_warning(message);
    }
    if (quiet) return;
    // A job's log shows how far it came.
    if (scan.status == Status::done && !support::stderr_is_terminal()) {
      print_notice(std::to_string(count) + " of " + std::to_string(to_do) + ": " + scan.name);
    }
    show_scans(count, to_do);
  };
  if (quiet) return listener;
  listener.planned = [](std::size_t to_do, std::size_t up_to_date) {
    print_notice(count_of(to_do, "scan") + " to do, " + std::to_string(up_to_date) + " up to date.");
    if (to_do > 0) show_progress("opening the device", 0);
  };
  listener.began = [](std::size_t to_do) { show_scans(0, to_do); };
  return listener;
}

study::BatchOptions read_batch_options(const Arguments& arguments) {
  return {.input = arguments.operands().front(),
          .output = arguments.required("output"),
          .recipe = {read_settings(arguments, {})},
          .shard = read_shard(arguments),
          .work = {.devices = arguments.texts("device"),
                   .queues = read_count(arguments, "queues"),
                   .jobs = read_count(arguments, "jobs"),
                   .listener = printing_listener(arguments.has("quiet")),
                   .cancel = cancel_on_signals()}};
}

std::size_t count_with(const io::CohortSummary& summary, Status status) {
  return std::ranges::count(summary.scans, status, &io::CohortScan::status);
}

std::size_t count_with(const io::CohortSummary& summary, Verdict verdict) {
  return std::ranges::count(summary.scans, verdict, &io::CohortScan::verdict);
}

void print_summary(const io::CohortSummary& summary, const std::filesystem::path& output) {
  std::cout << count_of(summary.scans.size(), "scan") << ": " << count_with(summary, Status::done)
            << " done, " << count_with(summary, Status::failed) << " failed, "
            << count_with(summary, Status::pending) << " pending\n"
            << (output / "volumes.tsv").string() << '\n'
            << (output / "index.html").string() << std::endl;
  if (std::ranges::none_of(summary.scans, [](const auto& scan) { return scan.verdict.has_value(); })) return;
  std::cout << "Verdicts: " << count_with(summary, Verdict::pass) << " pass, "
            << count_with(summary, Verdict::check) << " check, " << count_with(summary, Verdict::fail)
            << " fail" << std::endl;
}

int status_after(std::size_t failed, std::size_t poor, std::size_t of) {
  const auto tell = [of](std::size_t count, const char* what) {
    if (count > 0)
      print_message("mixel: error: " + std::to_string(count) + " of " + count_of(of, "scan") + what);
  };
  tell(poor, " got the verdict 'fail'.");
  tell(failed, " failed.");
  return failed > 0 ? exit_failure : poor > 0 ? exit_poor_result : exit_done;
}

int merge(const study::BatchOptions& options, bool quiet) {
  const io::CohortSummary summary = study::merge_batch(options);
  if (!quiet) print_summary(summary, options.output);
  const std::size_t pending = count_with(summary, Status::pending);
  if (pending == 0)
    return status_after(count_with(summary, Status::failed),
                        options.recipe.strict ? count_with(summary, Verdict::fail) : 0, summary.scans.size());
  throw Error(std::to_string(pending) + " of " + count_of(summary.scans.size(), "scan") +
              " pending. Run the shards again, and give --merge the same options as them.");
}

int run_batch(const Arguments& arguments) {
  const study::BatchOptions options = read_batch_options(arguments);
  const bool quiet = arguments.has("quiet");
  if (arguments.has("merge")) return merge(options, quiet);

  const study::BatchOutcome outcome = study::run_batch(options);
  const study::Tally& tally = outcome.tally;
  clear_progress();
  if (!quiet && tally.done > 0) {
    print_notice("Segmented " + count_of(tally.done, "scan") + " in " + fixed(tally.seconds, 2) + " s, " +
                 fixed(static_cast<double>(tally.done) / tally.seconds, 2) + " a second, on " +
                 tally.devices + '.');
  }
  if (!quiet && outcome.summary) print_summary(*outcome.summary, options.output);
  if (!tally.trouble) return status_after(tally.failed, outcome.poor, outcome.scans);
  print_message("mixel: " + count_of(outcome.to_do - tally.done - tally.failed, "scan") +
                " pending. The same command will take up from here.");
  std::rethrow_exception(tally.trouble);
}

}  // namespace

Command batch_command() { return {batch_usage(), run_batch}; }

}  // namespace mixel::cli
