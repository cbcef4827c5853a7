#include <algorithm>
#include <cmath>
#include <iostream>
#include <sstream>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/engine_opening.hpp"
#include "common/kernel_table.hpp"
#include "common/process.hpp"
#include "mixel/save_change.hpp"
#include "one_run.hpp"
#include "support/path_text.hpp"
#include "support/workers.hpp"

namespace mixel::cli {
namespace {

Usage change_usage() {
  const OptionGroup visits{
      "Visits",
      {{"visit", "IMAGE [IMAGE ...]",
        "The images of one visit, up to 4. Give it once for each of 2 to 12 visits, the earliest first.", 0,
        true, true},
       {"dates", "YYYY-MM-DD,...",
        "The day of each visit, for the change per year. Default: DICOM's dates, if all visits have one."}}};
  std::vector groups{visits, output_options(), option_group(SettingGroup::input),
                     option_group(SettingGroup::model), device_option_group()};
  for (OptionGroup& group : groups) {
    std::erase_if(group.options, [](const Option& option) {
      return option.name.starts_with("prior") || option.name == "classes" || option.name == "fmriprep" ||
             option.name == "mask" || option.name == "corrections";
    });
    for (Option& option : group.options) {
      if (option.name == "lesions")
        option = {"lesions", "auto|none",
                  "Whether to look for white-matter lesions and their changes. Default: auto."};
      if (option.name == "atlas")
        option = {"atlas", "auto|DIR", "The built-in atlas, or your own. Default: auto."};
    }
  }
  return {
      .command = "mixel change",
      .synopsis = "--visit IMAGE [IMAGE ...] --visit IMAGE [IMAGE ...] -o PREFIX [OPTION ...]",
      .summary = "Measure the change between one person's visits",
      .description =
          "It segments the visits jointly, and gives each the outputs of 'mixel segment' under PREFIX_ses-1, "
          "PREFIX_ses-2 and so on. PREFIX_change.html, .tsv and .json have the change of each volume with "
          "its "
          "uncertainty, and the lesions that are new, enlarged, shrunk or gone.",
      .groups = groups,
      .examples = {{"Atrophy between two T1 scans",
                    "mixel change --visit t1_2023.nii.gz --visit t1_2025.nii.gz -o out/sub-01"},
                   {"New lesions too, and the change per year",
                    "mixel change --visit a/t1.nii.gz a/flair.nii.gz --visit b/t1.nii.gz b/flair.nii.gz "
                    "--dates 2023-05-02,2025-06-11 -o out/sub-01"}}};
}

std::vector<double> read_days(const Arguments& arguments, std::size_t visits) {
  std::vector<double> days;
  std::istringstream dates(arguments.text("dates"));
  for (std::string date; std::getline(dates, date, ',');) days.push_back(io::parse_date(date));
  if (arguments.has("dates") && days.size() != visits)
    throw UsageError("--dates needs one date for each of the " + std::to_string(visits) +
                     " visits, but has " + std::to_string(days.size()) + '.');
  return days;
}

std::string change_summary(const Change& change) {
  const Visit& last = change.visits.back();
  const bool has_rate = !std::isnan(last.per_year(1));
  std::vector<std::vector<std::string>> rows{
      {"first to last visit", "change %", "uncertainty %", has_rate ? "% a year" : ""}};
  const auto add_row = [&](const std::string& name, const auto& part) {
    if (std::isnan(part.change_percent)) return;
    rows.push_back({name, fixed(part.change_percent, 2), fixed(part.uncertainty_percent, 2),
                    has_rate ? fixed(last.per_year(part.change_percent), 2) + " +- " +
                                   fixed(std::abs(last.per_year(part.uncertainty_percent)), 2)
                             : ""});
  };
  for (std::size_t k = 0; const VolumeChange& part : last.volumes) {
    if (k++ < 4 || (!part.divides_cortex && part.exceeds_uncertainty())) add_row(part.name, part);
  }
  if (!last.thickness.empty()) add_row("mean thickness", last.thickness[0]);
  std::string text = format_table(rows, "lrrr") + '\n';
  for (std::size_t v = 1; v < change.visits.size(); ++v) {
    if (!change.visits[v].lesions) continue;
    text += "Lesions at visit " + std::to_string(v + 1) + ':';
    for (const ChangedLesion::Kind kind : lesion_change_kinds) {
      text += ' ' + std::to_string(change.visits[v].lesions->total_of(kind).count) + ' ' + kind_name(kind) +
              (kind == lesion_change_kinds.back() ? '\n' : ',');
    }
  }
  return text;
}

int run_change(const Arguments& arguments) {
  const auto started = std::chrono::steady_clock::now();
  const bool quiet = arguments.has("quiet");
  const Control control = terminal_control(quiet);
  std::vector<std::vector<std::filesystem::path>> images;
  std::ranges::transform(arguments.lists("visit"), std::back_inserter(images), support::paths_of);
  if (images.size() < 2) throw UsageError("Give --visit once for each of at least two visits.");
  io::Settings settings = read_settings(arguments, images[0]);
  const std::vector<io::SubjectFiles> files = io::files_of_visits(settings, images);
  const std::vector<double> days = read_days(arguments, files.size());
  read_outputs(arguments, control, settings);
  io::ChangeWriter writer(settings.save, settings.pipeline, files);

  EngineOpening opening(settings.engine, settings.pipeline, files[0].images.size(), false);
  show_stage(quiet, "reading", 0);
  std::vector<io::Subject> visits(files.size());
  support::parallel_for(files.size(), settings.engine.threads, [&](std::size_t v) {
    visits[v] = io::load_subject(files[v], settings.engine.threads, control.cancel);
    io::options_for(settings, visits[v]);
  });
  std::vector<Input> inputs;
  for (const io::Subject& visit : visits) {
    inputs.push_back(visit.input());
    const std::string lead = visit_name(inputs.size() - 1) + ": ";
    for (const std::string& warning : visit.record.warnings) print_warning(lead + warning);
    for (const std::string& note : quiet ? std::vector<std::string>() : visit.record.notes)
      print_notice(lead + note);
  }

  show_stage(quiet, "opening the device", 0.05);
  Engine engine = opening.get(inputs[0], control.cancel);
  Change change = engine.measure_change(inputs, settings.pipeline, control);
  in_background([open = std::move(engine)]() mutable { const Engine closing = std::move(open); });
  io::add_history(change, visits, days);

  show_stage(quiet, "writing", 0.9);
  writer.write(visits, change);
  clear_progress();
  Quality quality{change.verdict};
  for (const Notice& notice : change.notices) {
    // A reason goes without its code, whose remedy is an option for one scan.
    notice.level == Notice::Level::warning ? quality.reasons.push_back({"", notice.message})
                                           : print_coded(notice, quiet);
  }
  const Result& first = change.visits[0].result;
  if (arguments.has("verbose") && !first.profile.kernels.empty())
    std::cout << kernel_table(first.profile) << '\n';
  if (!quiet) {
    std::cout << change_summary(change) << std::flush;
    tell_time(settings.save, started, first);
  }
  return tell_verdict(quality, quiet, settings.strict);
}

}  // namespace

Command change_command() { return {change_usage(), run_change}; }

}  // namespace mixel::cli
