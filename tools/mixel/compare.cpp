#include <algorithm>
#include <filesystem>
#include <iostream>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "common/segment_options.hpp"
#include "measure/compare/json.hpp"
#include "measure/compare/measure.hpp"
#include "measure/compare/page.hpp"
#include "measure/compare/tables.hpp"
#include "measure/compare/task.hpp"
#include "mixel/io/output.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"
#include "timed_subject.hpp"

namespace mixel::cli {
namespace {

/// The groups that describe a measurement, which a merge has no use for.
std::vector<OptionGroup> measurement_groups() {
  OptionGroup devices = device_option_group();
  *std::ranges::find(devices.options, "device", &Option::name) = {
      .name = "device",
      .value = "SPEC|gpu|cpu",
      .help = "An index from 'mixel devices' or part of a name. Give it once for each device. Default: all.",
      .repeatable = true};
  devices.options.push_back(
      {"repeats", "N", "Timed runs on each device, of which the median counts. Default: 5."});
  devices.options.push_back({"machine", "NAME", "What to call this machine in a merged comparison."});
  return {devices, option_group(SettingGroup::input), option_group(SettingGroup::model)};
}

Usage compare_usage() {
  std::vector<OptionGroup> groups = measurement_groups();
  groups.insert(groups.begin(),
                {"Output",
                 {{"output", "DIR", "The folder for the two files. It is created if missing.", 'o'},
                  {"merge", "", "Measure nothing, and join the comparisons in the folders given."},
                  {"force", "", "Replace existing files."},
                  {"quiet", "", "Print only warnings and errors.", 'q'}}});
  return {
      .command = "mixel compare",
      .synopsis = "IMAGE [IMAGE ...] -o DIR [OPTION ...] | --merge DIR ... -o DIR",
      .summary = "Run one job on each device, and compare their speed and results",
      .description =
          "It segments the image on the double-precision reference and on each device, measures each "
          "device's roofline, and writes compare.json and compare.html. A device that fails is recorded, and "
          "the others go on. Keep the machine free of other work meanwhile.",
      .min_operands = 0,
      .max_operands = any_number,
      .groups = groups,
      .examples = {{"Every device of this machine", "mixel compare t1.nii.gz -o office --machine office"},
                   {"Two machines side by side", "mixel compare --merge office lab -o both"}}};
}

/// A sentence that points to the sample, which lies beside the program in a bundle, a build or an
/// installation.
std::string sample_advice() {
  const std::filesystem::path prefix = support::this_binary().parent_path().parent_path();
  for (const auto& folder : {prefix, prefix.parent_path(), prefix / "share/doc/mixel"}) {
    const std::filesystem::path sample = folder / "volumes/ch2bet.nii.gz";
    std::error_code absent;
    if (std::filesystem::exists(sample, absent))
      return " The sample that comes with mixel is " + support::text_of(sample);
  }
  return " The sample that comes with mixel is volumes/ch2bet.nii.gz";
}

void check_operands(const Arguments& arguments) {
  if (arguments.has("merge")) {
    if (arguments.operands().empty())
      throw UsageError("--merge needs the folders of the comparisons to join.");
    for (const OptionGroup& group : measurement_groups()) {
      for (const Option& option : group.options) {
        if (arguments.has(option.name)) throw UsageError("--" + option.name + " does not go with --merge.");
      }
    }
    return;
  }
  if (arguments.operands().empty()) throw UsageError("An image is needed." + sample_advice());
  for (const std::string& image : arguments.operands()) {
    std::error_code unknown;
    if (std::filesystem::status(support::path_of(image), unknown).type() ==
        std::filesystem::file_type::not_found) {
      throw InputError("'" + image + "' does not exist." + sample_advice());
    }
  }
}

compare::Plan read_plan(const Arguments& arguments, const io::Settings& settings) {
  compare::Plan plan{arguments.texts("device"), settings.engine};
  // The reference always runs.
  if (std::erase(plan.devices, "reference") > 0 && plan.devices.empty()) {
    throw UsageError("The reference always takes part. Name an OpenCL device to compare it with.");
  }
  plan.repeats = arguments.number("repeats", plan.repeats);
  if (plan.repeats < 1) throw UsageError("--repeats must be 1 or more.");
  return plan;
}

compare::Comparison measure_comparison(const Arguments& arguments, const Control& control) {
  io::Settings settings = read_settings(arguments, support::paths_of(arguments.operands()));
  compare::Plan plan = read_plan(arguments, settings);
  io::Subject subject = load_timed_subject(settings, control.cancel);
  settings.pipeline = plan.options = io::options_for(settings, subject);
  const Input input = subject.input();
  compare::Run run = compare::measure_run(input, plan, control);
  run.machine = arguments.text("machine");
  return {compare::describe_task(subject.record.images, input, settings), {run}};
}

void print_comparison(const compare::Comparison& comparison) {
  const char* gap = "";
  for (const auto make :
       {compare::device_table, compare::speed_table, compare::agreement_table, compare::pair_table}) {
    compare::Table table = make(comparison);
    if (table.rows.empty()) continue;
    table.rows.insert(table.rows.begin(), table.headings);
    std::cout << std::exchange(gap, "\n") << format_table(table.rows, table.alignment) << std::flush;
  }
}

int run_compare(const Arguments& arguments) {
  check_operands(arguments);
  const bool quiet = arguments.has("quiet");
  Control control;
  control.cancel = cancel_on_signals();
  if (!quiet)
    control.on_progress = [](const Progress& progress) { show_progress(progress.stage, progress.done); };

  const std::filesystem::path folder = support::path_of(arguments.required("output"));
  const std::filesystem::path json_file = folder / compare::json_file_name;
  const std::filesystem::path page_file = folder / "compare.html";
  io::OutputSet outputs({page_file, json_file},
                        {.overwrite = arguments.has("force"), .cancel = control.cancel});

  const compare::Comparison comparison =
      arguments.has("merge")
          ? compare::merge_comparisons(support::paths_of(arguments.operands()), "--")
          : await(in_background([=] { return measure_comparison(arguments, control); }), control.cancel);
  clear_progress();
  outputs.write_text(json_file, compare::comparison_json(comparison));
  outputs.write_text(page_file, compare::comparison_page(comparison));
  outputs.commit();

  if (!quiet) print_comparison(comparison);
  std::ranges::for_each(compare::warnings_of(comparison), print_warning);
  if (!quiet)
    print_notice("Wrote " + support::text_of(page_file) + " and " + support::text_of(json_file) + '.');
  return exit_done;
}

}  // namespace

Command compare_command() { return {compare_usage(), run_compare}; }

}  // namespace mixel::cli
