#include <algorithm>
#include <iostream>

#include "command_line.hpp"
#include "common/console.hpp"
#include "common/engine_opening.hpp"
#include "common/manual.hpp"
#include "common/process.hpp"
#include "common/segment_options.hpp"
#include "mixel/version.hpp"
#include "model.hpp"
#include "outputs.hpp"
#include "support/platform.hpp"
#include "support/span.hpp"

namespace mixel::fast {
namespace {

std::string summary(const Result& result, double seconds) {
  std::vector<std::vector<std::string>> rows{{"class", "mean", "sd", "volume ml"}};
  for (const TissueClass& tissue : result.classes) {
    rows.push_back({std::to_string(rows.size() - 1), cli::fixed(tissue.mean.front(), 3),
                    cli::fixed(tissue.sd.front(), 3), cli::fixed(tissue.volume_ml, 1)});
  }
  return cli::format_table(rows, "lrrr") + "mixel " + version() +
         (result.converged ? " converged in " : " stopped after ") + std::to_string(result.iterations) +
         " rounds with an MRF weight of " + cli::fixed(result.smoothing, 3) + " on " + result.device.name +
         "; " + cli::fixed(seconds, 2) + " s in all.\n";
}

void segment_and_write(const cli::Arguments& arguments) {
  const auto started = std::chrono::steady_clock::now();
  Control control;
  control.cancel = cli::cancel_on_signals();
  control.on_progress = [](const Progress& progress) {
    cli::show_progress(
        progress.stage + (progress.round > 0 ? ", round " + std::to_string(progress.round) : ""),
        0.1 + 0.8 * progress.done);
  };
  const Inputs inputs = find_inputs(arguments);
  const Model model = read_model(arguments, inputs);
  const EngineOptions engine_options = cli::read_engine_options(arguments);
  Writer writer(arguments, inputs, model.classes, engine_options.threads, control.cancel);

  cli::EngineOpening opening(engine_options, model.options, inputs.images.size(), !inputs.priors.empty());
  cli::show_progress("reading", 0);
  const io::Subject subject = load(inputs, engine_options.threads, control.cancel);

  cli::show_progress("opening the device", 0.05);
  Engine engine = opening.get(subject.input(), control.cancel);
  const Result result = segment(engine, subject.input(), model, control);
  std::ranges::for_each(result.warnings, cli::print_warning);
  // A driver takes its time to close, which can pass while the files are written.
  cli::in_background([open = std::move(engine)]() mutable { const Engine closing = std::move(open); });

  cli::show_progress("writing", 0.9);
  writer.write(subject, result);
  cli::clear_progress();
  if (arguments.has("verbose")) std::cout << summary(result, support::span_since(started).duration_ms / 1000);
}

int run(const std::vector<std::string>& words) {
  if (words.empty()) {
    std::cerr << cli::help_text(usage());
    return cli::exit_bad_input;
  }
  const cli::Arguments arguments = parse(words);
  if (arguments.has("help")) {
    std::cout << cli::help_text(usage());
  } else if (!cli::print_about(arguments, usage())) {
    segment_and_write(arguments);
  }
  return cli::exit_done;
}

}  // namespace
}  // namespace mixel::fast

int main(int argc, char** argv) {
  mixel::cli::run_and_exit("mixel-fast",
                           [=] { return mixel::fast::run(mixel::support::command_line(argc, argv)); });
}
