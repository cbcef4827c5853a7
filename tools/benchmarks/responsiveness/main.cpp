#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <random>

#include "common/arguments.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "desktop.hpp"
#include "mixel/io.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"
#include "upsample.hpp"

namespace mixel::benchmark {
namespace {

using cli::fixed;
using Milliseconds = std::chrono::duration<double, std::milli>;
using Row = std::vector<std::string>;

cli::Usage usage() {
  return {
      .command = "mixel-responsiveness",
      .synopsis = "[IMAGE]",
      .summary = "Measure what an engine costs the application that hosts it",
      .description =
          "IMAGE is a skull-stripped T1 scan, volumes/ch2bet.nii.gz by default; it is resampled to 1 mm and "
          "to 0.5 mm. Three tables follow: the memory over many runs, the delay of a 60 Hz client that "
          "shares the engine's queue, and the time that cancelling takes. To run it on a machine that has "
          "only a bundle, copy it into the bundle's bin/ folder and run it from the bundle's top.",
      .max_operands = 1,
      .groups = {{"Options",
                  {{"device", "SPEC", "As for mixel segment."},
                   {"chunk-ms", "N", "A budget to try; give it once for each. Default: 0 and 4.", 0, true},
                   {"seconds", "S", "Repeat the segmentation for this long at each budget. Default: 10."},
                   {"cancels", "N", "Cancellations at each size. Default: 30."},
                   {"runs", "N", "Runs at 1 mm over which memory is followed. Default: 200."},
                   {"no-profiling", "", "Share a queue that has no profiling."}}}},
      .examples = {{"On a GPU",
                    "mixel-responsiveness --device gpu --chunk-ms 0 --chunk-ms 4 --chunk-ms 0.05"},
                   {"The delays alone", "mixel-responsiveness --cancels 0 --runs 0"}},
  };
}

double ms_since(std::chrono::steady_clock::time_point start) {
  return Milliseconds(std::chrono::steady_clock::now() - start).count();
}

/// By nearest rank; "-" if there are no values.
std::string quantile(std::vector<double> values, double share) {
  if (values.empty()) return "-";
  std::ranges::sort(values);
  return fixed(values[static_cast<std::size_t>(std::ceil(share * values.size())) - 1], 2);
}

Row spread(const std::string& name, const std::vector<double>& values) {
  return {name, std::to_string(values.size()), quantile(values, 0.5), quantile(values, 0.99),
          quantile(values, 1)};
}

void print_table(const std::string& title, const std::vector<Row>& rows) {
  std::cout << '\n' << title << '\n' << cli::format_table(rows, "lrrrrrrr") << std::flush;
}

void measure_frames(const Desktop& desktop, Engine& engine, const ImageView& image,
                    const std::vector<double>& budgets, double seconds) {
  std::vector<Row> rows{{"budget ms", "frames", "p50", "p99", "max", "runs", "median run", "longest chunk"}};
  rows.push_back(spread("(idle)", desktop.frame_delays_during([&] {
    std::this_thread::sleep_for(Milliseconds(1000 * std::min(seconds, 2.0)));
  })));
  for (const double budget : budgets) {
    engine.set_chunk_ms(budget);
    std::vector<double> runs;
    double longest_chunk = 0;
    const std::vector<double> delays = desktop.frame_delays_during([&] {
      const auto started = std::chrono::steady_clock::now();
      do {
        const Profile profile = engine.segment(image).profile;
        runs.push_back(profile.solve_ms);
        longest_chunk = std::max(longest_chunk, profile.chunks.max_ms);
      } while (ms_since(started) < 1000 * seconds);
    });
    Row& row = rows.emplace_back(spread(budget == 0 ? "off" : fixed(budget, 2), delays));
    row.insert(row.end(), {std::to_string(runs.size()), quantile(runs, 0.5), fixed(longest_chunk, 2)});
  }
  engine.set_chunk_ms(EngineOptions().chunk_ms);
  print_table("Delay of a 60 Hz client on the same queue during 0.5 mm runs, in ms", rows);
}

/// From cancel() until the job has ended, at moments spread evenly over a run. A job that ends before its
/// moment is left out.
std::vector<double> cancel_times(Engine& engine, const ImageView& image, int count) {
  const double run_ms = engine.segment(image).profile.solve_ms;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> jitter;
  std::vector<double> times;
  for (int i = 0; i < count; ++i) {
    Job job = engine.start(image);
    std::this_thread::sleep_for(Milliseconds(run_ms * (i + jitter(random)) / count));
    if (job.ready()) continue;
    const auto asked = std::chrono::steady_clock::now();
    job.cancel();
    try {
      const Result too_late = job.get();
      times.push_back(ms_since(asked));
    } catch (const Cancelled&) {
      times.push_back(ms_since(asked));
    }
  }
  return times;
}

std::string resident_mb() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kb = 0; word == "VmRSS:" && status >> kb) return fixed(kb / 1024, 1);
  }
  return "-";
}

void measure_memory(const Desktop& desktop, Engine& engine, const ImageView& image, int runs) {
  std::vector<Row> rows{{"after run", "host MB", "device MB", "context references"}};
  for (int run = 1; run <= runs; ++run) {
    const double device_mb = engine.segment(image).profile.device_memory_mb;
    if (run > 2 && run < runs && run % std::max(1, runs / 8) != 0) continue;
    rows.push_back({std::to_string(run), resident_mb(), fixed(device_mb, 1),
                    std::to_string(desktop.context_references())});
  }
  print_table("Memory over 1 mm runs on one engine", rows);
}

int run(const cli::Arguments& arguments) {
  if (arguments.has("help")) {
    std::cout << cli::help_text(usage());
    return cli::exit_done;
  }
  std::vector<double> budgets;
  for (const std::string& text : arguments.texts("chunk-ms")) {
    budgets.push_back(cli::parse_number<double>(text, "chunk-ms"));
  }
  if (budgets.empty()) budgets = {0, EngineOptions().chunk_ms};
  const double seconds = arguments.number("seconds", 10.0);
  const int cancels = arguments.number("cancels", 30);
  const int runs = arguments.number("runs", 200);

  const io::Volume scan = io::read_volume(
      support::path_of(arguments.operands().empty() ? "volumes/ch2bet.nii.gz" : arguments.operands()[0]));
  const FloatVolume coarse = upsample(scan.view(), 1);
  const FloatVolume fine = upsample(scan.view(), 0.5);
  const Desktop desktop(arguments.text("device"), !arguments.has("no-profiling"));
  Engine engine = desktop.open_engine();
  engine.prepare();
  std::cout << engine.device().name << ", driver " << engine.device().driver << "; " << fine.grid.voxels()
            << " voxels at 0.5 mm" << std::endl;

  if (runs > 0) measure_memory(desktop, engine, coarse.view(), runs);
  // So that the first budget does not pay for the buffers.
  engine.segment(fine.view(), {.iterations = 1});
  if (seconds > 0) measure_frames(desktop, engine, fine.view(), budgets, seconds);
  if (cancels > 0) {
    print_table("From cancel() to the end of the job at the default budget, in ms",
                {{"voxels", "cancels", "p50", "p99", "max"},
                 spread("1 mm", cancel_times(engine, coarse.view(), cancels)),
                 spread("0.5 mm", cancel_times(engine, fine.view(), cancels))});
  }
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
