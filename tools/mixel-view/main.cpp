#include <cstdlib>
#include <iostream>

#include "application.hpp"
#include "common/arguments.hpp"
#include "common/manual.hpp"
#include "common/process.hpp"
#include "mixel/io/series.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"

namespace mixel::view {
namespace {

cli::Usage usage() {
  return {
      .command = "mixel-view",
      .synopsis = "[IMAGE ... | BATCH_FOLDER | PREFIX_change.json]",
      .summary = "View a brain scan, watch it being segmented, and correct the result",
      .description =
          "Each IMAGE is a volume file or a DICOM folder of one subject. In a slice, the left button moves "
          "the "
          "cursor, the right button sets window and level, the middle button pans, the wheel steps through "
          "the slices, and "
          "with Ctrl it zooms. The tools above the slices correct the result. Given the output folder of "
          "mixel batch, it steps through the scans, worst first, for you to accept or reject.",
      .max_operands = 4,
      .groups = {cli::with_about_options(
          {"Options",
           {{.name = "series",
             .value = "N|number:N|name:GLOB",
             .help = "Which series, for each DICOM folder in turn. Without it, the window asks.",
             .repeatable = true},
            {"mask", "FILE", "Segment the voxels above 0.5 in this volume."},
            {"lesions", "FILE", "A mask of lesions, or of anything else to keep out of the fit."},
            {"result", "PREFIX", "Show this saved result of the images, and do not segment them."},
            {"device", "SPEC", "The device to start with, as for mixel segment. Default: MIXEL_DEVICE."},
            {"report-stalls", "",
             "After each run, print the longest time that the window was held up. After each stroke, print "
             "the time until its preview."}}})},
      .examples = {{"The sample brain", "mixel-view volumes/ch2bet.nii.gz"},
                   {"Check an earlier run", "mixel-view t1.nii.gz flair.nii.gz --result out/sub-01"},
                   {"Review a batch", "mixel-view out"},
                   {"Flicker between visits", "mixel-view out/sub-01_change.json"}},
  };
}

Launch read_launch(const cli::Arguments& arguments) {
  const char* usual_device = std::getenv("MIXEL_DEVICE");
  Launch launch{.files = {.images = support::paths_of(arguments.operands()),
                          .mask = support::path_of(arguments.text("mask")),
                          .lesions = support::path_of(arguments.text("lesions"))},
                .result = support::path_of(arguments.text("result")),
                .device = arguments.text("device", usual_device != nullptr ? usual_device : ""),
                .report_stalls = arguments.has("report-stalls")};
  for (const std::string& choice : arguments.texts("series")) {
    launch.files.series.push_back(io::parse_series_choice(choice));
  }
  for (const std::string option : {"mask", "lesions", "result"}) {
    if (arguments.has(option) && launch.files.images.empty())
      throw cli::UsageError("--" + option + " needs an IMAGE.");
  }
  return launch;
}

int run(const cli::Arguments& arguments) {
  if (arguments.has("help")) {
    std::cout << cli::help_text(usage());
  } else if (!cli::print_about(arguments, usage())) {
    return run_application(read_launch(arguments));
  }
  return cli::exit_done;
}

}  // namespace
}  // namespace mixel::view

int main(int argc, char** argv) {
  using namespace mixel;
  const cli::Usage usage = view::usage();
  cli::run_and_exit(usage.command, [&] { return view::run({usage, support::command_line(argc, argv)}); });
}
