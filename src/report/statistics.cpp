#include "report/statistics.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "mixel/settings.hpp"
#include "mixel/version.hpp"
#include "report/json.hpp"
#include "report/label_tables.hpp"
#include "report/lesion_table.hpp"
#include "support/cortex_figures.hpp"
#include "support/path_text.hpp"

namespace mixel::report {
namespace {

/// The files go by the names in the record.
io::Settings settings_of(const Run& run) {
  const io::RunRecord& record = run.record;
  io::Settings settings{.files = {.images = support::paths_of(record.images),
                                  .mask = support::path_of(record.mask),
                                  .priors = support::paths_of(record.priors),
                                  .lesions = support::path_of(record.lesions)},
                        .pipeline = {.model = run.options, .contrast = run.options.contrast},
                        .engine = record.engine,
                        .save = run.save,
                        .atlas_folder = support::path_of(record.atlas)};
  if (run.pipeline == nullptr) return settings;
  settings.pipeline = *run.pipeline;
  settings.pipeline.use_atlas = run.pipeline->wants_atlas(!run.input.priors.empty());
  settings.pipeline.align &= !record.channels_trusted;
  settings.files.images.resize(run.input.channels.size());
  return settings;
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
    const bool applies = run.pipeline != nullptr || !setting.neutral;
    if (applies && !setting.key.empty()) options[setting.key] = std::visit(AsJson(), setting.read(settings));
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

/// Of structures or of lobes.
template <class Part>
Json volumes_json(const std::vector<Part>& parts) {
  Json volumes = Json::object();
  for (const Part& part : parts) volumes[part.name] = part.volume_ml;
  return volumes;
}

Json thickness_json(const Thickness& thickness) {
  Json json;
  for (const auto& [name, mm] : support::thickness_figures(thickness)) json[name] = mm ? Json(*mm) : Json();
  return json;
}

Json quality_json(const Quality& quality) {
  Json reasons = Json::array();
  for (std::size_t i = 0; i < quality.reasons.size(); ++i) {
    reasons.push_back({{"code", quality.reasons[i].code}, {"message", quality.reasons[i].message}});
    if (i < quality.places.size() && quality.places[i]) reasons.back()["voxel"] = *quality.places[i];
  }
  return {{"verdict", verdict_name(quality.verdict)}, {"reasons", reasons}, {"measures", quality.measures}};
}

Json notices_json(const Run& run) {
  Json notices = Json::array();
  const auto add = [&](const Notice& notice) {
    const char* level = notice.level == Notice::Level::note ? "note" : "warning";
    notices.push_back({{"code", notice.code}, {"level", level}, {"message", notice.message}});
  };
  for (const std::string& warning : run.record.warnings) add({"odd_file", warning});
  for (const Notice& notice : io::all_notices(run.record, run.result)) add(notice);
  return notices;
}

Json alignments_json(const Result& result) {
  Json alignments = Json::array();
  for (const Alignment& alignment : result.alignments) {
    alignments.push_back({{"image", alignments.size() + 2},
                          {"translation_mm", alignment.translation_mm},
                          {"rotation_degrees", alignment.rotation_degrees},
                          {"coverage", alignment.coverage},
                          {"motion", alignment.motion}});
  }
  return alignments;
}

/// With the keys of dcm2niix's sidecar.
Json source_json(const io::Acquisition& source) {
  Json json{{"SeriesNumber", source.series_number}};
  for (const auto& [key, text] : {std::pair{"SeriesDescription", source.series_description},
                                  {"Manufacturer", source.manufacturer},
                                  {"ManufacturersModelName", source.model}}) {
    if (!text.empty()) json[key] = text;
  }
  for (const auto& [key, value] : {std::pair{"MagneticFieldStrength", source.field_strength_t},
                                   {"EchoTime", source.echo_time_s},
                                   {"RepetitionTime", source.repetition_time_s},
                                   {"InversionTime", source.inversion_time_s}}) {
    if (value > 0) json[key] = std::round(value * 1e9) / 1e9;
  }
  return json;
}

Json corrections_json(const Run& run) {
  if (!run.result.corrected_voxels) return {};
  const std::string& file = run.record.corrections;
  return {{"file", file.empty() ? Json() : Json(file)}, {"voxels", *run.result.corrected_voxels}};
}

/// What Engine::analyse adds.
Json analysis_json(const Run& run) {
  const Result& result = run.result;
  const auto& anatomy = result.anatomy;
  const auto& lesions = result.lesions;
  Json contrasts = Json::array();
  for (const Contrast contrast : result.contrasts) contrasts.push_back(contrast_name(contrast));
  Json json{
      {"quality", result.quality ? quality_json(*result.quality) : Json()},
      {"atlas", anatomy ? Json{{"name", anatomy->atlas_name}, {"version", anatomy->atlas_version}} : Json()},
      {"network",
       result.network ? Json{{"name", result.network->name}, {"version", result.network->version}} : Json()},
      {"source", run.record.source ? source_json(*run.record.source) : Json()},
      {"contrasts", contrasts},
      {"alignments", alignments_json(result)},
      {"icv_ml", anatomy && anatomy->intracranial_ml ? Json(*anatomy->intracranial_ml) : Json()},
      {"parenchyma_ml",
       result.classes.size() == 3 ? Json(result.classes[1].volume_ml + result.classes[2].volume_ml) : Json()},
      {"lesions",
       {{"volume_ml", lesions ? Json(lesions->volume_ml) : Json()},
        {"count", lesions ? Json(lesions->count) : Json()},
        {"parts", lesions ? lesions_json(lesions->parts) : Json()}}},
      {"unexplained_ml", anatomy ? Json(result.unexplained ? result.unexplained->volume_ml : 0) : Json()},
      {"structures_ml", anatomy ? volumes_json(anatomy->structures) : Json::object()},
      {"corrections", corrections_json(run)},
      {"notices", notices_json(run)}};
  if (anatomy && run.save.wants_parcels()) {
    json["parcels_ml"] = volumes_json(anatomy->parcels);
    json["lobes_ml"] = volumes_json(anatomy->lobes);
  }
  if (run.save.thickness)
    json["thickness_mm"] = anatomy && anatomy->thickness ? thickness_json(*anatomy->thickness) : Json();
  if (anatomy && anatomy->standard_space && run.save.standard_space)
    json["space"] = anatomy->standard_space->name;
  return json;
}

}  // namespace

std::string statistics_json(const Run& run, const Span& write) {
  const Result& result = run.result;
  Json volumes = Json::object();
  Json classes = Json::array();
  for (const TissueClass& tissue : result.classes) {
    volumes[tissue.name] = tissue.volume_ml;
    classes.push_back({{"name", tissue.name},
                       {"label", label_value(classes.size(), run.save.label_order)},
                       {"mean", tissue.mean.at(0)},
                       {"sd", tissue.sd.at(0)},
                       {"channel_means", tissue.mean},
                       {"channel_sds", tissue.sd}});
  }
  Json statistics({{"format", 1},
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
  if (run.pipeline != nullptr) statistics.update(analysis_json(run));
  return json_text(statistics);
}

}  // namespace mixel::report
