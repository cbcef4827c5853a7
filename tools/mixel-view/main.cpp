#include <cstdlib>
#include <iostream>

#include "application.hpp"
#include "common/arguments.hpp"
#include "common/manual.hpp"
#include "common/process.hpp"

namespace mixel::view {
namespace {

cli::Usage usage() {
  return {
      .command = "mixel-view",
      .synopsis = "[IMAGE]",
      .summary = "View a brain scan, and watch it being segmented",
      .description =
          "IMAGE is a volume file or a DICOM folder. In a slice, the left button moves the cursor, the right "
          "button sets window and level, the middle button pans, the wheel steps through the slices, and "
          "with Ctrl it zooms.",
      .max_operands = 1,
      .groups = {cli::with_about_options(
          {"Options",
           {{"series", "N", "Which series of a DICOM folder. Without it, the window asks."},
            {"device", "SPEC", "The device to start with, as for mixel segment. Default: MIXEL_DEVICE."},
            {"report-stalls", "", "After each run, print the longest time that the window was held up."}}})},
      .examples = {{"The sample brain", "mixel-view volumes/ch2bet.nii.gz"}},
  };
}

Launch read_launch(const cli::Arguments& arguments) {
  const char* usual_device = std::getenv("MIXEL_DEVICE");
  Launch launch{.device = arguments.text("device", usual_device != nullptr ? usual_device : ""),
                .report_stalls = arguments.has("report-stalls")};
  if (!arguments.operands().empty()) launch.image = arguments.operands()[0];
  if (arguments.has("series")) launch.series = arguments.number<std::size_t>("series", 0);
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
  cli::run_and_exit(usage.command, [&] { return view::run({usage, {argv + 1, argv + argc}}); });
}
