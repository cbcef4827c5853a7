#include <iostream>
#include <optional>
#include <sstream>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "mixel/save_regions.hpp"
#include "one_run.hpp"
#include "support/background.hpp"
#include "support/path_text.hpp"

namespace mixel::cli {
namespace {

Usage regions_usage() {
  const OptionGroup input{
      "Input",
      {{"align", "auto|none",
        "auto aligns each image rigidly to the result; none trusts its header. Default: auto."},
       {"relative-to", "NAME,...",
        "Divide by the mean over these regions together. A name without its side, such as Cerebellum-Cortex, "
        "stands for both sides."},
       {"count-zeros", "",
        "Take zeros that reach an image's edge for values, and not for padding or the outside of a mask."},
       {"series", "N|number:N|name:GLOB",
        "Which series of a DICOM folder that has several. Give it once for each folder, in their order.", 0,
        true}}};
  const OptionGroup output{
      "Output",
      {{"output", "FILE",
        "The table, whose name ends in .tsv. A page with the same name and .html shows the alignment. "
        "Default: print the table, and write nothing.",
        'o'},
       {"force", "", "Replace an earlier table and page, but never an image or a file of a result."},
       {"quiet", "", "Print only warnings, errors, and a table that has no file.", 'q'}}};
  return {
      .command = "mixel regions",
      .synopsis = "PREFIX IMAGE [IMAGE ...] [-o TABLE.tsv] [OPTION ...]",
      .summary = "Tabulate a PET, perfusion or diffusion map by region",
      .description =
          "It aligns each image to the result that 'mixel segment' saved under PREFIX, and gives its mean, "
          "standard deviation and median in each structure, and in each parcel if those were saved. The "
          "scan that was segmented is not needed.",
      .min_operands = 2,
      .max_operands = any_number,
      .groups = {input, output, device_option_group()},
      .examples = {
          {"Uptake ratios of an amyloid PET",
           "mixel regions out/sub-01 pet.nii.gz --relative-to Cerebellum-Cortex -o out/sub-01_pet.tsv"},
          {"Two diffusion maps", "mixel regions out/sub-01 fa.nii.gz md.nii.gz -o out/sub-01_dti.tsv"}}};
}

std::vector<std::string> read_reference_names(const Arguments& arguments) {
  std::vector<std::string> names;
  std::istringstream list(arguments.text("relative-to"));
  for (std::string name; std::getline(list >> std::ws, name, ',');) names.push_back(name);
  if (arguments.has("relative-to") && names.empty())
    throw UsageError("--relative-to needs the name of a region.");
  return names;
}

int run_regions(const Arguments& arguments) {
  const bool quiet = arguments.has("quiet");
  const Control control = terminal_control(quiet);
  const std::vector<std::filesystem::path> operands = support::paths_of(arguments.operands());
  const std::filesystem::path& prefix = operands.front();
  io::Settings settings = read_settings(arguments, {operands.begin() + 1, operands.end()});
  const RegionOptions options{settings.pipeline.align, read_reference_names(arguments),
                              arguments.has("count-zeros")};
  // Only the alignment needs a device.
  if (!options.align) settings.engine.device = "reference";
  settings.save.output.cancel = control.cancel;
  std::optional<io::RegionWriter> writer;
  if (arguments.has("output"))
    writer.emplace(support::path_of(arguments.text("output")), prefix, settings.files, settings.save.output);

  auto opening = support::in_background([chosen = settings.engine] { return Engine(chosen); });
  show_stage(quiet, "reading", 0);
  const Result result = io::load_result_alone(prefix, control.cancel);
  validate(result, options);
  Engine engine = support::await(std::move(opening), control.cancel);
  const io::RegionReport report = io::tabulate_maps(engine, result, settings.files, options, control);
  clear_progress();
  for (const Notice& notice : report.notices) print_coded(notice, quiet);
  if (!writer) {
    std::cout << report.table << std::flush;
    if (!quiet) print_notice("For a picture of the alignment, give -o TABLE.tsv.");
    return exit_done;
  }
  writer->write(report);
  if (!quiet) {
    print_notice("Wrote " + support::text_of(writer->files()[0]) + ". Check the alignment in " +
                 support::text_of(writer->files()[1]) + '.');
  }
  return exit_done;
}

}  // namespace

Command regions_command() { return {regions_usage(), run_regions}; }

}  // namespace mixel::cli
