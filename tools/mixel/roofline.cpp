#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "common/segment_options.hpp"
#include "measure/roofline/benchmarks.hpp"
#include "measure/roofline/json.hpp"
#include "measure/roofline/svg.hpp"
#include "measure/roofline/synthetic_brain.hpp"
#include "mixel/engine.hpp"
#include "mixel/io/output.hpp"
#include "mixel/version.hpp"
#include "support/path_text.hpp"
#include "timed_subject.hpp"

namespace mixel::cli {
namespace {

Usage roofline_usage() {
  return {
      .command = "mixel roofline",
      .synopsis = "[IMAGE ...] -o DIR [OPTION ...]",
      .summary = "Measure a device's limits, and how near each kernel comes to them",
      .description =
          "It measures the bandwidth of each level of memory and the peak of arithmetic, segments the image, "
          "and "
          "writes roofline.json and roofline.svg. Without an image it makes up a volume that is too large "
          "for "
          "the device's cache. Keep the device free of other work meanwhile.",
      .min_operands = 0,
      .max_operands = 4,
      .groups = {{"Output",
                  {{"output", "DIR", "The folder for the two files. It is created if missing.", 'o'},
                   {"force", "", "Replace existing files."},
                   {"quiet", "", "Print only warnings and errors.", 'q'}}},
                 option_group(SettingGroup::input),
                 option_group(SettingGroup::model),
                 device_option_group()},
      .examples = {{"The best device", "mixel roofline -o roofline"},
                   {"The CPU, on your own scan", "mixel roofline t1.nii.gz -o roofline --device cpu"}},
  };
}

/// The second run's profile: the first pays for fresh memory and for learning the size of chunks.
Profile settled_profile(Engine& engine, const Input& input, const PipelineOptions& options,
                        const Control& control) {
  engine.analyse(input, options, control);
  return engine.analyse(input, options, control).profile;
}

std::string roofline_tables(const roofline::Roofline& measured) {
  using roofline::figure_text;
  const roofline::Roofs& roofs = measured.roofs;
  std::vector<std::vector<std::string>> limits{
      {roofline::single_peak_name, figure_text(roofs.single_gflops), "GFLOP/s"}};
  if (roofs.double_gflops > 0)
    limits.push_back({"double-precision peak", figure_text(roofs.double_gflops), "GFLOP/s"});
  if (roofs.sgemm_gflops > 0) {
    limits.push_back({"CLBlast SGEMM, n = " + std::to_string(roofs.sgemm_size),
                      figure_text(roofs.sgemm_gflops), "GFLOP/s"});
  }
  limits.push_back({"local memory", figure_text(roofs.local_gb_per_s), "GB/s"});
  for (const roofline::MemoryRoof& level : roofs.memory)
    limits.push_back({level.name, figure_text(level.gb_per_s), "GB/s"});
  limits.push_back({"launch and wait", figure_text(roofs.launch_latency_us), "us"});

  std::vector<std::vector<std::string>> kernels{
      {"kernel", "ms", "GB/s", "GFLOP/s", "working set", "binding roof", "share %"}};
  for (const roofline::KernelPoint& kernel : measured.kernels) {
    kernels.push_back({kernel.name, figure_text(kernel.time_ms), figure_text(kernel.gb_per_s()),
                       figure_text(kernel.gflops()), roofline::size_text(kernel.working_set_bytes),
                       kernel.roof, fixed(100 * kernel.share_of_roof, 0)});
  }
  return format_table(limits, "lrl") + '\n' + format_table(kernels, "lrrrrlr");
}

struct Measurement {
  DeviceInfo device;
  Grid grid;
  roofline::Roofline roofline;
};

Measurement measure_device(const io::Settings& settings, const Control& control) {
  const io::SubjectFiles& files = settings.files;
  EngineOptions engine_options = settings.engine;
  io::Subject subject = files.images.empty() ? io::Subject() : load_timed_subject(settings, control.cancel);

  Measurement measured;
  Profile profile;
  {
    Engine engine(engine_options);
    measured.device = engine.device();
    if (measured.device.type == DeviceInfo::Type::reference) {
      throw UsageError("The reference runs no kernels, so it has no roofline. Choose an OpenCL device.");
    }
    // As many brain voxels as at 0.5 mm for a GPU, and twice those at 1 mm for a CPU.
    const std::size_t side = measured.device.type == DeviceInfo::Type::gpu ? 350 : 220;
    const auto synthetic =
        files.images.empty() ? roofline::synthetic_anatomy(side) : roofline::SyntheticBrain();
    const Input input =
        files.images.empty() ? Input({synthetic.voxels.data(), synthetic.grid}) : subject.input();
    measured.grid = input.channels.front().grid;
    const PipelineOptions options =
        files.images.empty() ? settings.pipeline : io::options_for(settings, subject);
    profile = settled_profile(engine, input, options, control);
  }

  engine_options.device = std::to_string(measured.device.index);
  engine_options.on_notice = nullptr;
  device::Session session(engine_options);
  measured.roofline.roofs = roofline::measure_roofs(session, control);
  measured.roofline.kernels = roofline::place_kernels(measured.roofline.roofs, profile);
  return measured;
}

int run_roofline(const Arguments& arguments) {
  const bool quiet = arguments.has("quiet");
  Control control;
  control.cancel = cancel_on_signals();
  if (!quiet)
    control.on_progress = [](const Progress& progress) { show_progress(progress.stage, progress.done); };

  const std::filesystem::path folder = support::path_of(arguments.required("output"));
  const io::Settings settings = read_settings(arguments, support::paths_of(arguments.operands()));
  const io::SubjectFiles& files = settings.files;
  for (const Option& option : option_group(SettingGroup::input).options) {
    if (files.images.empty() && arguments.has(option.name))
      throw UsageError("--" + option.name + " needs an image.");
  }
  io::OutputOptions output;
  output.overwrite = arguments.has("force");
  output.cancel = control.cancel;
  const std::filesystem::path json_file = folder / "roofline.json";
  const std::filesystem::path svg_file = folder / "roofline.svg";
  io::OutputSet outputs({svg_file, json_file}, output);

  const Measurement measured =
      await(in_background([=] { return measure_device(settings, control); }), control.cancel);
  clear_progress();

  report::Json json = {{"format", 1},
                       {"version", version()},
                       {"device", report::device_json(measured.device)},
                       {"chunk_ms", settings.engine.chunk_ms},
                       {"volume", {{"synthetic", files.images.empty()}, {"size", measured.grid.size}}}};
  json.update(roofline::roofline_json(measured.roofline));
  outputs.write_text(json_file, report::json_text(json));
  outputs.write_text(svg_file, roofline::roofline_svg(measured.roofline, measured.device.name));
  outputs.commit();

  if (quiet) return exit_done;
  std::cout << measured.device.name << "\n\n" << roofline_tables(measured.roofline) << std::flush;
  print_notice("Wrote " + support::text_of(svg_file) + " and " + support::text_of(json_file) + '.');
  return exit_done;
}

}  // namespace

Command roofline_command() { return {roofline_usage(), run_roofline}; }

}  // namespace mixel::cli
