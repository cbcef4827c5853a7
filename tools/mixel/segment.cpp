#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/engine_opening.hpp"
#include "common/kernel_table.hpp"
#include "common/process.hpp"
#include "common/result_summary.hpp"
#include "common/segment_options.hpp"
#include "compile_helper.hpp"
#include "mixel/engine.hpp"
#include "mixel/io/read.hpp"
#include "mixel/save.hpp"
#include "support/path_text.hpp"
#include "support/span.hpp"

namespace mixel::cli {
namespace {

Usage segment_usage() {
  OptionGroup output = option_group(SettingGroup::output);
  output.options.insert(
      output.options.begin(),
      {"output", "PREFIX", "The start of every output's name. Missing folders are created.", 'o'});
  output.options.insert(
      output.options.end(),
      {{"trace", "FILE", "Write a timeline in Chrome's trace format, which Perfetto shows."},
       {"quiet", "", "Print only warnings and errors.", 'q'},
       {"verbose", "", "Also print the time, speed and resources of each kernel.", 'v'}});
  return {
      .command = "mixel segment",
      .synopsis = "IMAGE [IMAGE ...] -o PREFIX [OPTION ...]",
      .summary = "Segment one subject",
      .description =
          "An image is a NIfTI, MGH, NRRD or MetaImage file or a DICOM folder; several, up to 4, are "
          "channels of one "
          "head. It writes labels (PREFIX_dseg.nii.gz: 1 CSF, 2 GM, 3 WM), each tissue's share of every "
          "voxel "
          "(PREFIX_label-GM_probseg.nii.gz, ...), structures (PREFIX_desc-aseg_dseg.nii.gz), lesions, "
          "PREFIX_stats.json and PREFIX_report.html, and ends with a verdict on the result.",
      .min_operands = 1,
      .max_operands = 4,
      .groups = {output, option_group(SettingGroup::input), option_group(SettingGroup::model),
                 device_option_group()},
      .examples = {{"A T1 scan, skull-stripped or not", "mixel segment t1.nii.gz -o out/sub-01"},
                   {"The second series of a DICOM folder", "mixel segment dicom/ --series 2 -o out/sub-01"},
                   {"T1 and T2 together, in your own mask",
                    "mixel segment t1.nii.gz t2.nii.gz --mask mask.nii.gz --save corrected -o out/sub-01"},
                   {"Lesions from a T1 and a FLAIR, and the T1 with them filled",
                    "mixel segment t1.nii.gz flair.nii.gz --save filled -o out/sub-01"},
                   {"Maps for voxel-based morphometry", "mixel segment t1.nii.gz --save mni -o out/sub-01"},
                   {"Where the time goes on a GPU",
                    "mixel segment t1.nii.gz -o out/sub-01 --device gpu --verbose --trace out/trace.json"}},
  };
}

std::filesystem::path read_prefix(const Arguments& arguments) {
  const std::filesystem::path given = support::path_of(arguments.required("output"));
  const auto prefix = io::strip_volume_suffix(given);
  if (prefix && !arguments.has("quiet")) {
    print_notice("--output takes the start of the names, so the outputs are " + support::text_of(*prefix) +
                 "_*.");
  }
  return prefix.value_or(given);
}

void warn_of_missing_extras(const io::SaveOptions& save, const Result& result) {
  if ((save.standard_space || save.parcels) && !result.anatomy) {
    print_warning("The atlas did not fit, so --save mni and parcels wrote nothing.");
  }
  if (save.filled && !result.lesions)
    print_warning("No lesions were looked for, so --save filled wrote nothing.");
}

/// Returns the exit status.
int tell_verdict(const Result& result, bool quiet, bool strict) {
  if (!result.quality) return exit_done;
  const Quality& quality = *result.quality;
  if (!quiet) {
    std::cout << verdict_summary(quality) << std::flush;
  } else if (quality.verdict != Verdict::pass) {
    std::string summary = verdict_summary(quality);
    summary.pop_back();
    print_warning(summary);
  }
  return strict && quality.verdict == Verdict::fail ? exit_poor_result : exit_done;
}

int run_segment(const Arguments& arguments) {
  const auto started = std::chrono::steady_clock::now();
  const bool quiet = arguments.has("quiet");
  const auto show = [quiet](const std::string& stage, double done) {
    if (!quiet) show_progress(stage, done);
  };
  Control control;
  control.cancel = cancel_on_signals();
  control.on_progress = [&](const Progress& progress) {
    show(progress.stage + (progress.round > 0 ? ", round " + std::to_string(progress.round) : ""),
         0.1 + 0.8 * progress.done);
  };

  io::Settings settings = read_settings(arguments, support::paths_of(arguments.operands()));
  io::SaveOptions& save = settings.save;
  save.prefix = read_prefix(arguments);
  save.trace = support::path_of(arguments.text("trace"));
  save.output.cancel = control.cancel;
  settings.pipeline = io::keeping_results_for(save, settings.pipeline);
  const io::InputCounts counts = settings.counts();
  io::refuse_to_replace_inputs(settings.files, io::result_files(save, settings.pipeline, counts));
  io::ResultWriter writer(save, settings.pipeline, counts);
  writer.check(settings.files.paths());

  EngineOpening opening(settings.engine, settings.pipeline, counts.channels, counts.priors > 0);
  show("reading", 0);
  io::Subject subject = io::load_subject(settings.files, settings.engine.threads, control.cancel);
  io::RunRecord& record = subject.record;
  std::ranges::for_each(record.warnings, print_warning);
  if (!quiet) std::ranges::for_each(record.notes, print_notice);

  show("opening the device", 0.05);
  std::unique_ptr<support::ChildProcess> helper;
  Engine engine =
      opening.get(subject.input(), control.cancel, [&] { helper = start_compile_helper(settings); });
  helper.reset();
  const Result result = engine.analyse(subject.input(), io::options_for(settings, subject), control);
  for (const Notice& notice : io::all_notices(record, result)) print_coded(notice, quiet);
  // A driver takes its time to close, which can pass while the files are written.
  in_background([open = std::move(engine)]() mutable { const Engine closing = std::move(open); });

  show("writing", 0.9);
  record.started = started;
  record.stages.push_back(opening.stage());
  writer.write(subject.input(), subject.geometry(), result, record);
  clear_progress();
  warn_of_missing_extras(save, result);

  if (arguments.has("verbose") && !result.profile.kernels.empty())
    std::cout << kernel_table(result.profile) << '\n';
  if (!quiet) {
    std::cout << volume_summary(result) << std::flush;
    print_notice("Wrote " + support::text_of(save.prefix) + "_* in " +
                 fixed(support::span_since(started).duration_ms / 1000, 2) + " s, of which " +
                 fixed(result.profile.solve_ms, 0) + " ms solving on " + result.device.name + '.');
  }
  return tell_verdict(result, quiet, settings.strict);
}

}  // namespace

Command segment_command() { return {segment_usage(), run_segment}; }

}  // namespace mixel::cli
