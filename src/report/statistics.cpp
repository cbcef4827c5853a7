#include "report/statistics.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "mixel/settings.hpp"
#include "mixel/version.hpp"
#include "report/colours.hpp"
#include "report/json.hpp"

namespace mixel::report {
namespace {

/// The files go by the names in the record.
io::Settings settings_of(const Run& run) {
  const io::RunRecord& record = run.record;
  const PipelineOptions plain{.model = run.options, .contrast = run.options.contrast, .use_atlas = false};
  return {.files = {.images = {record.images.begin(), record.images.end()},
                    .mask = record.mask,
                    .priors = {record.priors.begin(), record.priors.end()}},
          .pipeline = run.pipeline != nullptr ? *run.pipeline : plain,
          .engine = record.engine,
          .save = run.save};
}

struct AsJson {
  Json operator()(std::monostate /*unset*/) const { return {}; }
  template <class Value>
  Json operator()(const Value& value) const {
    return value;
  }
};

Json options_json(const Run& run) {
  const io::Settings settings = settings_of(run);
  Json options;
  for (const io::Setting& setting : io::all_settings()) {
    if (!setting.key.empty()) options[setting.key] = std::visit(AsJson(), setting.read(settings));
  }
  return options;
}

Json timing_json(const Run& run, const Span& write) {
  const auto stage_ms = [&](const char* name) {
    double total = 0;
    for (const auto* stages : {&run.record.stages, &run.result.profile.spans}) {
      for (const Span& stage : *stages)
        total += stage.kind == Span::Kind::host && stage.name == name ? stage.duration_ms : 0;
    }
    return total;
  };
  const std::chrono::duration<double, std::milli> before_write = write.start - run.record.started;
  return {{"total", before_write.count() + write.duration_ms},
          {"read", stage_ms("read")},
          {"mask", stage_ms("mask")},
          {"solve", run.result.profile.solve_ms},
          {"write", write.duration_ms}};
}

}  // namespace

std::string statistics_json(const Run& run, const Span& write) {
  const Result& result = run.result;
  Json volumes = Json::object();
  Json classes = Json::array();
  for (const TissueClass& tissue : result.classes) {
    volumes[tissue.name] = tissue.volume_ml;
    classes.push_back({{"name", tissue.name},
                       {"label", classes.size() + 1},
                       {"mean", tissue.mean.at(0)},
                       {"sd", tissue.sd.at(0)},
                       {"channel_means", tissue.mean},
                       {"channel_sds", tissue.sd}});
  }
  return json_text({{"format", 1},
                    {"version", version()},
                    {"volumes_ml", volumes},
                    {"brain_volume_ml", brain_volume_ml(result)},
                    {"warnings", all_warnings(run)},
                    {"notes", run.record.notes},
                    {"classes", classes},
                    {"noise_sd", result.noise_sd},
                    {"contrast_to_noise", contrast_to_noise(result)},
                    {"smoothing", result.smoothing},
                    {"iterations", result.iterations},
                    {"converged", result.converged},
                    {"changes", result.changes},
                    {"images", run.record.images},
                    {"grid", {{"size", result.grid.size}, {"spacing_mm", result.grid.spacing_mm}}},
                    {"options", options_json(run)},
                    {"device", device_json(result.device)},
                    {"timing_ms", timing_json(run, write)},
                    {"chunks", chunks_json(result.profile.chunks)},
                    {"device_memory_mb", result.profile.device_memory_mb},
                    {"slabs", result.profile.slabs}});
}

std::string label_table(const Result& result) {
  // As BIDS spells them.
  constexpr std::array tissues{"Cerebrospinal Fluid", "Gray Matter", "White Matter"};
  std::string table = "index\tname\tabbreviation\tcolor\n";
  for (std::size_t k = 0; k < result.classes.size(); ++k) {
    const std::string& short_name = result.classes[k].name;
    const std::string name = result.classes.size() == tissues.size() ? tissues.at(k) : "Class " + short_name;
    table += fmt::format("{}\t{}\t{}\t{}\n", k + 1, name, short_name, class_colour(k));
  }
  return table;
}

}  // namespace mixel::report
