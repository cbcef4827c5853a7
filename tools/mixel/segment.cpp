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
#include "mixel/review.hpp"
#include "mixel/save.hpp"
#include "one_run.hpp"
#include "support/path_text.hpp"

namespace mixel::cli {
namespace {

Usage segment_usage() {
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
      .groups = {output_options(), option_group(SettingGroup::input), option_group(SettingGroup::model),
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

void warn_of_missing_extras(const io::SaveOptions& save, const Result& result) {
  if ((save.standard_space || save.wants_parcels()) && !result.anatomy) {
    print_warning("The atlas did not fit, so --save mni, parcels and thickness wrote nothing.");
  }
  if (save.filled && !result.lesions)
    print_warning("No lesions were looked for, so --save filled wrote nothing.");
}

void warn_of_unused_corrections(const io::Settings& settings) {
  const std::filesystem::path saved = io::corrections_file(settings.save.prefix);
  if (std::error_code absent; !settings.files.corrections.empty() || !exists(saved, absent)) return;
  print_warning("The corrections in '" + support::text_of(saved) +
                "' are kept, but this result does not use them. To use them, give that file with "
                "--corrections.");
}

int run_segment(const Arguments& arguments) {
  const auto started = std::chrono::steady_clock::now();
  const bool quiet = arguments.has("quiet");
  const Control control = terminal_control(quiet);
  io::Settings settings = read_settings(arguments, support::paths_of(arguments.operands()));
  read_outputs(arguments, control, settings);
  const io::SaveOptions& save = settings.save;
  const io::InputCounts counts = settings.counts();
  io::refuse_to_replace_inputs(settings.files, io::result_files(save, settings.pipeline, counts));
  io::ResultWriter writer(save, settings.pipeline, counts);
  writer.check(settings.files.paths());
  warn_of_unused_corrections(settings);

  EngineOpening opening(settings.engine, settings.pipeline, counts.channels, counts.priors > 0);
  show_stage(quiet, "reading", 0);
  io::Subject subject = io::load_subject(settings.files, settings.engine.threads, control.cancel);
  io::RunRecord& record = subject.record;
  std::ranges::for_each(record.warnings, print_warning);
  if (!quiet) std::ranges::for_each(record.notes, print_notice);

  show_stage(quiet, "opening the device", 0.05);
  std::unique_ptr<support::ChildProcess> helper;
  Engine engine =
      opening.get(subject.input(), control.cancel, [&] { helper = start_compile_helper(settings); });
  helper.reset();
  const Result result = engine.analyse(subject.input(), io::options_for(settings, subject), control);
  for (const Notice& notice : io::all_notices(record, result)) print_coded(notice, quiet);
  // A driver takes its time to close, which can pass while the files are written.
  in_background([open = std::move(engine)]() mutable { const Engine closing = std::move(open); });

  show_stage(quiet, "writing", 0.9);
  record.started = started;
  record.stages.push_back(opening.stage());
  writer.write(subject.input(), subject.geometry(), result, record);
  clear_progress();
  warn_of_missing_extras(save, result);

  if (arguments.has("verbose") && !result.profile.kernels.empty())
    std::cout << kernel_table(result.profile) << '\n';
  if (!quiet) {
    std::cout << volume_summary(result) << std::flush;
    tell_time(save, started, result);
  }
  return tell_verdict(result.quality.value(), quiet, settings.strict);
}

}  // namespace

Command segment_command() { return {segment_usage(), run_segment}; }

}  // namespace mixel::cli
