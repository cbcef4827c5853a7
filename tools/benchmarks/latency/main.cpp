#include <algorithm>
#include <iostream>
#include <map>

#include "common/console.hpp"
#include "common/kernel_table.hpp"
#include "common/process.hpp"
#include "common/segment_options.hpp"
#include "mixel/corrections.hpp"
#include "mixel/io/subject.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"
#include "support/span.hpp"

namespace mixel::benchmark {
namespace {

cli::Usage usage() {
  return {.command = "mixel-latency",
          .synopsis = "IMAGE [IMAGE ...] [OPTION ...]",
          .summary = "Time an analysis from images in memory to results in memory",
          .description =
              "It analyses one subject again and again on one engine, as a viewer or a batch would, and "
              "prints the time of the whole and of each stage, and where the device waits longest for the "
              "host. The first run, which allocates, stands apart.",
          .min_operands = 1,
          .max_operands = 4,
          .groups = {{"Options",
                      {{"runs", "N", "Runs after the first. Default: 21."},
                       {"thickness", "", "Also find the parcels and the cortex's thickness."},
                       {"preview", "",
                        "Time the preview of a correction, which is a stroke in the image's middle."},
                       {"visit", "IMAGE [IMAGE ...]",
                        "A further visit. The change between the visits is then timed.", 0, true, true}}},
                     cli::option_group(cli::SettingGroup::input),
                     cli::option_group(cli::SettingGroup::model),
                     cli::device_option_group()},
          .examples = {{"A whole head on a GPU", "mixel-latency t1.nii.gz --device gpu"}}};
}

/// One a run.
using Times = std::vector<double>;

std::vector<std::string> row_of(const std::string& name, Times ms) {
  const double first = ms.front();
  ms.erase(ms.begin());
  std::ranges::sort(ms);
  return {name, cli::fixed(first, 1), cli::fixed(ms[ms.size() / 2], 1), cli::fixed(ms.front(), 1),
          cli::fixed(ms.back(), 1)};
}

/// Adds the time that the device stood idle between each kernel and the next, by the names of the two.
void add_gaps(const Profile& profile, std::size_t run, std::size_t runs, std::map<std::string, Times>& gaps) {
  const Span* last = nullptr;
  std::string last_kernel = "the start";
  double idle_ms = 0;
  for (const Span& span : profile.spans) {
    if (span.kind == Span::Kind::host) continue;
    if (last != nullptr)
      idle_ms +=
          std::chrono::duration<double, std::milli>(span.start - last->start).count() - last->duration_ms;
    last = &span;
    if (span.kind == Span::Kind::transfer) continue;
    const std::string name = "idle from " + std::exchange(last_kernel, span.name) + " to " + span.name;
    gaps.try_emplace(name, runs).first->second[run] += std::exchange(idle_ms, 0);
  }
}

int run(const cli::Arguments& arguments) {
  if (arguments.has("help")) {
    std::cout << cli::help_text(usage());
    return cli::exit_done;
  }
  const io::Settings settings = cli::read_settings(arguments, support::paths_of(arguments.operands()));
  io::Subject subject = io::load_subject(settings.files, settings.engine.threads, {});
  PipelineOptions options = io::options_for(settings, subject);
  options.keep_thickness = arguments.has("thickness");
  std::vector<io::Subject> later;
  std::vector visits{subject.input()};
  for (const std::vector<std::string>& images : arguments.lists("visit"))
    visits.push_back(later.emplace_back(io::load_subject({.images = support::paths_of(images)})).input());
  Engine engine(settings.engine);
  engine.prepare_analysis(options, settings.counts().channels, settings.counts().priors > 0);

  OpenAnalysis open(engine, visits[0], options);
  const Grid& grid = visits[0].channels[0].grid;
  std::vector<std::uint8_t> stroke(arguments.has("preview") ? grid.voxels() : 0);
  if (!stroke.empty()) {
    const auto [width, height, depth] = grid.size;
    constexpr std::uint8_t left_hippocampus = 17;
    std::fill_n(&stroke[(depth / 2 * height + height / 2) * width + width * 7 / 16], width / 8,
                left_hippocampus);
    open.refit();
  }

  const std::size_t runs = 1 + std::max(arguments.number("runs", 21), 1);
  Times whole(runs);
  std::map<std::string, Times> stages;
  std::map<std::string, Times> gaps;
  Times on_device(runs);
  Times transferred_mb(runs);
  Profile last;
  for (std::size_t i = 0; i < runs; ++i) {
    const auto started = std::chrono::steady_clock::now();
    Change change = later.empty() ? Change() : engine.measure_change(visits, options);
    if (later.empty())
      change.visits.push_back({stroke.empty() ? engine.analyse(visits[0], options)
                                              : open.preview(ImageView(stroke.data(), grid))});
    whole[i] = support::span_since(started).duration_ms;
    last = std::move(change.visits[0].result.profile);
    add_gaps(last, i, runs, gaps);
    for (const Span& span : last.spans) {
      Times& times =
          span.kind == Span::Kind::host ? stages.try_emplace(span.name, runs).first->second : on_device;
      times[i] += span.duration_ms;
      if (span.kind == Span::Kind::transfer) transferred_mb[i] += span.bytes / 1e6;
    }
  }
  std::vector<std::vector<std::string>> rows{{"ms", "first run", "median", "least", "most"},
                                             row_of("the whole", whole)};
  for (const auto& [name, ms] : stages) rows.push_back(row_of(name, ms));
  std::ranges::transform(on_device, whole, on_device.begin(),
                         [](double part, double all) { return 100 * part / all; });
  rows.push_back(row_of("kernels and transfers, %", on_device));
  rows.push_back(row_of("transfers, MB", transferred_mb));
  for (const auto& [name, ms] : gaps) {
    if (ms.back() > 0.005 * whole.back()) rows.push_back(row_of(name, ms));
  }
  std::cout << engine.device().name << ", driver " << engine.device().driver << "\n\n"
            << cli::format_table(rows, "lrrrr") << '\n'
            << cli::kernel_table(last) << std::flush;
  return cli::exit_done;
}

}  // namespace
}  // namespace mixel::benchmark

int main(int argc, char** argv) {
  using namespace mixel;
  const cli::Usage usage = benchmark::usage();
  cli::run_and_exit(usage.command, [&] {
    return benchmark::run({usage, support::command_line(argc, argv)});
  });
}
