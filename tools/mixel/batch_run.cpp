#include "batch_run.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "common/console.hpp"
#include "common/process.hpp"
#include "common/remedies.hpp"
#include "common/segment_options.hpp"
#include "study/summary.hpp"
#include "support/contrast_name.hpp"
#include "support/path_text.hpp"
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

std::vector<Contrast> read_with(const Arguments& arguments) {
  std::vector<Contrast> contrasts;
  for (const std::string& list : arguments.texts("with")) {
    std::istringstream words(list);
    for (std::string word; std::getline(words, word, ',');) {
      const auto known = std::ranges::find(support::contrast_names, support::lower_case(word));
      if (known == support::contrast_names.end())
        throw UsageError("--with does not know '" + word + "'. Choose from t1, t2, pd, flair.");
      const auto contrast = static_cast<Contrast>(known - support::contrast_names.begin());
      if (std::ranges::count(contrasts, contrast) == 0) contrasts.push_back(contrast);
    }
  }
  return contrasts;
}

Shard read_shard(const Arguments& arguments) {
  if (!arguments.has("shard")) return {};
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
    if (scan.joint && scan.joint->first == scan.name && scan.joint->verdict != Verdict::pass) {
      std::string message = scan.name + ": the verdict on the change since then is '" +
                            verdict_name(scan.joint->verdict) + "'.";
      for (const std::string& reason : scan.joint->reasons) message += "\n  " + reason;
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
  listener.passed_over = [](const std::vector<io::PassedOver>& list) {
    constexpr std::size_t most_shown = 20;
    for (std::size_t i = 0; i < std::min(list.size(), most_shown); ++i)
      print_notice("Passed over " + list[i].source + ": " + list[i].reason + '.');
    if (list.size() > most_shown)
      print_notice("And " + std::to_string(list.size() - most_shown) +
                   " more; passed_over.tsv will list them all.");
  };
  listener.planned = [](std::size_t to_do, std::size_t up_to_date) {
    print_notice(count_of(to_do, "scan") + " to do, " + std::to_string(up_to_date) + " up to date.");
    if (to_do > 0) show_progress("opening the device", 0);
  };
  listener.began = [](std::size_t to_do) { show_scans(0, to_do); };
  return listener;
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
            << support::text_of(output / "volumes.tsv") << '\n'
            << support::text_of(output / "index.html") << std::endl;
  const std::size_t corrected =
      std::ranges::count_if(summary.scans, [](const auto& scan) { return scan.corrected_voxels > 0U; });
  if (corrected > 0) std::cout << "Corrected by hand: " << count_of(corrected, "scan") << std::endl;
  if (std::ranges::none_of(summary.scans, [](const auto& scan) { return scan.verdict.has_value(); })) return;
  std::cout << "Verdicts: " << count_with(summary, Verdict::pass) << " pass, "
            << count_with(summary, Verdict::check) << " check, " << count_with(summary, Verdict::fail)
            << " fail" << std::endl;
}

void warn_of_withheld_changes(const io::CohortSummary& summary) {
  std::ranges::for_each(io::withheld_changes(summary), print_warning);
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
  if (const std::string mixed = study::mixed_versions(summary); !mixed.empty()) print_warning(mixed);
  warn_of_withheld_changes(summary);
  if (!quiet) print_summary(summary, options.output);
  const std::size_t pending = count_with(summary, Status::pending);
  if (pending == 0)
    return status_after(count_with(summary, Status::failed),
                        options.recipe.strict ? count_with(summary, Verdict::fail) : 0, summary.scans.size());
  throw Error(std::to_string(pending) + " of " + count_of(summary.scans.size(), "scan") +
              " pending. Run the shards again, and give --merge the same options as them.");
}

std::string inputs_of(const study::Scan& scan) {
  const auto series_of = [](const study::Image& image) {
    return "series " + std::to_string(image.series->number) + ", " + image.series->description;
  };
  std::string text = scan.source + (scan.image.series ? ": " + series_of(scan.image) : "");
  for (const study::Image& channel : scan.channels)
    text += "; with " + (channel.series ? series_of(channel) : support::text_of(channel.path.filename()));
  if (scan.visits)
    text += "; visit " + std::to_string(scan.visit + 1) + " of " + std::to_string(scan.visits->scans.size());
  if (!scan.mask.empty()) text += "; mask " + support::text_of(scan.mask.filename());
  if (!scan.lesions.empty()) text += "; lesions " + support::text_of(scan.lesions.filename());
  if (!scan.corrections().empty()) text += "; corrections " + support::text_of(scan.corrections().filename());
  return text;
}

int print_plan(study::BatchOptions options) {
  options.work.listener.passed_over = [](const auto&) {};
  const study::BatchPlan plan = study::plan_batch(options);
  std::vector<std::vector<std::string>> rows{{"state", "scan", "input"}};
  for (const study::Scan& scan : plan.scans) {
    const bool is_to_do = plan.to_do.contains(scan.name);
    std::error_code unreachable;
    const bool will_fail = scan.problem || !exists(scan.image.path, unreachable);
    rows.push_back({will_fail ? "will fail" : is_to_do ? "to do" : "up to date", scan.name, inputs_of(scan)});
    for (const std::string& warning : scan.warnings) print_warning(scan.name + ": " + warning);
    if (scan.problem)
      print_warning(scan.name + ": " + with_remedy(scan.problem->code(), scan.problem->what()));
  }
  std::cout << format_table(rows, "lll");
  for (const auto& [source, reason] : plan.passed_over)
    std::cout << "passed over: " << source << ": " << reason << '\n';
  std::cout << count_of(plan.to_do.size(), "scan") << " to do, " << plan.scans.size() - plan.to_do.size()
            << " up to date.\n";
  return exit_done;
}

int segment_cohort(const study::BatchOptions& options, bool quiet) {
  const study::BatchOutcome outcome = study::run_batch(options);
  const study::Tally& tally = outcome.tally;
  clear_progress();
  if (!quiet && tally.done > 0) {
    print_notice("Segmented " + count_of(tally.done, "scan") + " in " + fixed(tally.seconds, 2) + " s, " +
                 fixed(static_cast<double>(tally.done) / tally.seconds, 2) + " a second, on " +
                 tally.devices + '.');
  }
  if (outcome.summary) warn_of_withheld_changes(*outcome.summary);
  if (!quiet && outcome.summary) print_summary(*outcome.summary, options.output);
  if (!tally.trouble) return status_after(tally.failed, outcome.poor, outcome.scans);
  print_message("mixel: " + count_of(outcome.to_do - tally.done - tally.failed, "scan") +
                " pending. The same command will take up from here.");
  std::rethrow_exception(tally.trouble);
}

}  // namespace

std::vector<OptionGroup> batch_option_groups() {
  OptionGroup output = option_group(SettingGroup::output);
  option_named(output, "no-report").help = "Do not write a report for each scan.";
  option_named(output, "force").help =
      "Do every scan again, and replace files that no batch made or that are of another contrast.";
  output.options.push_back({"quiet", "", "Print only warnings and errors.", 'q'});
  OptionGroup input = option_group(SettingGroup::input);
  // Each scan has its own, which a list names or which lie beside its outputs.
  std::erase_if(input.options, [](const Option& option) { return option.name == "corrections"; });
  option_named(input, "series").repeatable = false;
  option_named(input, "series").help =
      "Which series of every DICOM study: by its place in the study's list, its Series Number or its "
      "description. Default: the one anatomical series.";
  input.options.insert(
      input.options.begin(),
      {{"include", "GLOB",
        "Do only the scans whose path, or a part of it, matches. Give it once for each pattern.", 0, true},
       {"with", "t2,flair,pd", "Further channels from each BIDS session or DICOM study.", 0, true},
       {"longitudinal", "",
        "Fit each participant's sessions jointly and measure their change, as 'mixel change' does."}});
  OptionGroup device = device_option_group();
  option_named(device, "device").repeatable = true;
  option_named(device, "device").help += " Give it once for each device to use.";
  const OptionGroup work{
      "Work",
      {{"dry-run", "", "List what would be done and what is passed over. Write nothing."},
       {"jobs", "N",
        "How many scans are read, segmented or written at once. Each takes host memory. Default: one a "
        "thread.",
        'j'},
       {"queues", "N",
        "Scans on one device at once. Default: up to 4 on a GPU; 1 on a CPU, and on a GPU that may drive a "
        "display unless --chunk-ms is 0."},
       {"shard", "I/N",
        "Do only every Nth scan, starting with scan I; I counts from 0. With --longitudinal, it counts "
        "participants."}}};
  return {output, work, input, option_group(SettingGroup::model), device};
}

study::BatchOptions read_batch_options(const Arguments& arguments) {
  study::BatchOptions options{
      .recipe = {read_settings(arguments, {}), arguments.has("longitudinal")},
      .shard = read_shard(arguments),
      .work = {.devices = arguments.texts("device"),
               .queues = read_count(arguments, "queues"),
               .jobs = read_count(arguments, "jobs"),
               .listener = printing_listener(arguments.has("quiet")),
               .cancel = cancel_on_signals()},
      .search = {.with = read_with(arguments), .include = arguments.texts("include")}};
  if (const Contrast first = options.recipe.named_contrast();
      std::ranges::count(options.search.with, first) > 0) {
    throw UsageError(std::string("--with names further channels, and ") + support::contrast_name(first) +
                     " is the first.");
  }
  return options;
}

int run_cohort(const study::BatchOptions& options, const Arguments& arguments, bool only_merge) {
  if (arguments.has("dry-run")) return print_plan(options);
  return (only_merge ? merge : segment_cohort)(options, arguments.has("quiet"));
}

}  // namespace mixel::cli
