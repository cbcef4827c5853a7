#include "one_run.hpp"

#include <iostream>

#include "common/console.hpp"
#include "common/process.hpp"
#include "common/result_summary.hpp"
#include "mixel/io/read.hpp"
#include "support/path_text.hpp"
#include "support/span.hpp"

namespace mixel::cli {
namespace {

std::filesystem::path read_prefix(const Arguments& arguments) {
  const std::filesystem::path given = support::path_of(arguments.required("output"));
  const auto prefix = io::strip_volume_suffix(given);
  if (prefix && !arguments.has("quiet")) {
    print_notice("--output takes the start of the names, so the outputs are " + support::text_of(*prefix) +
                 "_*.");
  }
  return prefix.value_or(given);
}

}  // namespace

OptionGroup output_options() {
  OptionGroup output = option_group(SettingGroup::output);
  output.options.insert(
      output.options.begin(),
      {"output", "PREFIX", "The start of every output's name. Missing folders are created.", 'o'});
  output.options.insert(
      output.options.end(),
      {{"trace", "FILE", "Write a timeline in Chrome's trace format, which Perfetto shows."},
       {"quiet", "", "Print only warnings and errors.", 'q'},
       {"verbose", "", "Also print the time, speed and resources of each kernel.", 'v'}});
  return output;
}

void read_outputs(const Arguments& arguments, const Control& control, io::Settings& settings) {
  io::SaveOptions& save = settings.save;
  save.prefix = read_prefix(arguments);
  save.trace = support::path_of(arguments.text("trace"));
  save.output.cancel = control.cancel;
  settings.pipeline = io::keeping_results_for(save, settings.pipeline);
}

void show_stage(bool quiet, const std::string& stage, double done) {
  if (!quiet) show_progress(stage, done);
}

Control terminal_control(bool quiet) {
  const auto show = [quiet](const Progress& progress) {
    show_stage(quiet,
               progress.stage + (progress.round > 0 ? ", round " + std::to_string(progress.round) : ""),
               0.1 + 0.8 * progress.done);
  };
  return {.on_progress = show, .cancel = cancel_on_signals()};
}

void tell_time(const io::SaveOptions& save, std::chrono::steady_clock::time_point started,
               const Result& result) {
  print_notice("Wrote " + support::text_of(save.prefix) + "_* in " +
               fixed(support::span_since(started).duration_ms / 1000, 2) + " s, of which " +
               fixed(result.profile.solve_ms, 0) + " ms solving on " + result.device.name + '.');
}

int tell_verdict(const Quality& quality, bool quiet, bool strict) {
  if (!quiet) {
    std::cout << verdict_summary(quality) << std::flush;
  } else if (quality.verdict != Verdict::pass) {
    std::string summary = verdict_summary(quality);
    summary.pop_back();
    print_warning(summary);
  }
  return strict && quality.verdict == Verdict::fail ? exit_poor_result : exit_done;
}

}  // namespace mixel::cli
