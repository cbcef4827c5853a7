#include "measure/compare/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "measure/roofline/json.hpp"
#include "support/json_file.hpp"
#include "support/path_text.hpp"

namespace mixel::compare {
namespace {

using report::Json;

Json agreement_json(const Agreement& agreement) {
  Json changes = Json::array();
  for (const LabelChange& change : agreement.changes) changes.push_back({change.voxel, change.label});
  return {{"close", agreement.is_close()},
          {"voxels", agreement.voxels},
          {"labels_differing", agreement.labels_differing},
          {"largest_fraction_difference", agreement.largest_fraction_difference},
          {"mean_fraction_difference", agreement.mean_fraction_difference},
          {"largest_volume_difference", agreement.largest_volume_difference},
          {"changes", changes}};
}

Agreement agreement_from(const Json& json) {
  Agreement agreement{.voxels = json.at("voxels"),
                      .labels_differing = json.at("labels_differing"),
                      .largest_fraction_difference = json.at("largest_fraction_difference"),
                      .mean_fraction_difference = json.at("mean_fraction_difference"),
                      .largest_volume_difference = json.at("largest_volume_difference")};
  for (const Json& change : json.at("changes")) agreement.changes.push_back({change.at(0), change.at(1)});
  return agreement;
}

DeviceInfo device_from(const Json& json) {
  DeviceInfo device{.index = json.at("index"),
                    .name = json.at("name"),
                    .vendor = json.at("vendor"),
                    .driver = json.at("driver"),
                    .platform = json.at("platform"),
                    .opencl_version = json.at("opencl_version"),
                    .compute_units = json.at("compute_units"),
                    .max_group_size = json.at("max_group_size"),
                    .local_memory_bytes = json.at("local_memory_bytes"),
                    .memory_bytes = json.at("memory_bytes"),
                    .max_buffer_bytes = json.at("max_buffer_bytes"),
                    .has_images = json.at("has_images"),
                    .has_doubles = json.at("has_doubles"),
                    .may_drive_display = json.at("may_drive_display")};
  for (const auto type : {DeviceInfo::Type::gpu, DeviceInfo::Type::cpu, DeviceInfo::Type::reference}) {
    if (json.at("type") == report::type_name(type)) device.type = type;
  }
  return device;
}

Json entry_json(const Entry& entry, const Run& run) {
  if (!entry.failure.empty())
    return {{"device", report::device_json(entry.device)}, {"failure", entry.failure}};
  Json json = {{"device", report::device_json(entry.device)},
               {"variant", entry.variant},
               {"timing_ms",
                {{"start", entry.start_ms},
                 {"solve", entry.solve_ms},
                 {"kernels", entry.kernel_ms},
                 {"transfers", entry.transfer_ms}}},
               {"speed_up", run.reference.solve_ms / entry.solve_ms},
               {"chunks", report::chunks_json(entry.chunks)},
               {"device_memory_mb", entry.device_memory_mb},
               {"slabs", entry.slabs},
               {"iterations", entry.iterations},
               {"volumes_ml", entry.volumes_ml},
               {"agreement", agreement_json(entry.agreement)}};
  if (!entry.repeats_ms.empty()) json["timing_ms"]["repeats"] = entry.repeats_ms;
  if (entry.roofline) {
    json["launch_latency_us"] = entry.roofline->roofs.launch_latency_us;
    json["share_of_roof"] = entry.share_of_roof();
    json["roofline"] = roofline::roofline_json(*entry.roofline);
  }
  return json;
}

Entry entry_from(const Json& json) {
  if (const std::string failure = json.value("failure", ""); !failure.empty())
    return {.device = device_from(json.at("device")), .failure = failure};
  const Json& timing = json.at("timing_ms");
  Entry entry{.device = device_from(json.at("device")),
              .variant = json.at("variant"),
              .start_ms = timing.at("start"),
              .solve_ms = timing.at("solve"),
              .repeats_ms = timing.value("repeats", std::vector<double>()),
              .kernel_ms = timing.at("kernels"),
              .transfer_ms = timing.at("transfers"),
              .chunks = report::chunks_from(json.at("chunks")),
              .device_memory_mb = json.at("device_memory_mb"),
              .slabs = json.at("slabs"),
              .iterations = json.at("iterations"),
              .volumes_ml = json.at("volumes_ml"),
              .agreement = agreement_from(json.at("agreement"))};
  if (entry.solve_ms <= 0) throw InputError("damaged_file", "It is damaged: a device has no time.");
  if (json.contains("roofline")) entry.roofline = roofline::roofline_from_json(json.at("roofline"));
  return entry;
}

Json run_json(const Run& run) {
  Json devices = Json::array();
  for (const Entry& entry : run.devices) devices.push_back(entry_json(entry, run));
  return {{"machine", run.machine},
          {"version", run.version},
          {"warnings", run.warnings},
          {"reference_labels_hash", run.reference_labels_hash},
          {"reference", entry_json(run.reference, run)},
          {"devices", devices}};
}

Run run_from(const Json& json) {
  Run run{.machine = json.at("machine"),
          .version = json.at("version"),
          .reference = entry_from(json.at("reference")),
          .reference_labels_hash = json.at("reference_labels_hash"),
          .warnings = json.at("warnings")};
  for (const Json& entry : json.at("devices")) run.devices.push_back(entry_from(entry));
  return run;
}

Comparison comparison_from(const Json& json) {
  if (json.at("format") != 1) {
    throw InputError("newer_format", "It has format " + json.at("format").dump() +
                                         ", and this mixel reads format 1. Update mixel.");
  }
  const Json& input = json.at("input");
  Comparison comparison{.task = {.images = input.at("images"),
                                 .grid = {input.at("size"), input.at("spacing_mm")},
                                 .content_hash = input.at("content_hash")}};
  for (const auto& [name, value] : json.at("options").items()) {
    comparison.task.options.emplace_back(name, value.get<std::string>());
  }
  for (const Json& run : json.at("runs")) comparison.runs.push_back(run_from(run));
  if (contenders(comparison).empty())
    throw InputError("damaged_file", "It is damaged: it holds no device that worked.");
  return comparison;
}

Json read_comparison_json(const std::filesystem::path& file) try {
  return support::read_json_file<Json>(file);
} catch (const InputError& error) {
  throw InputError(error.code() == std::string_view("bad_json") ? "damaged_file" : error.code(),
                   std::string(error.what()) + " Give a folder that 'mixel compare' wrote.");
}

Comparison read_comparison(const std::filesystem::path& path) {
  std::error_code left_to_the_reader;
  const auto file = std::filesystem::is_directory(path, left_to_the_reader) ? path / json_file_name : path;
  const std::string lead = "Cannot merge '" + support::text_of(file) + "'. ";
  const Json json = read_comparison_json(file);
  try {
    return comparison_from(json);
  } catch (const Json::exception& error) {
    throw InputError("damaged_file",
                     lead + "It is damaged, or was not written by 'mixel compare': " + error.what());
  } catch (const InputError& error) {
    throw InputError(error.code(), lead + error.what());
  }
}

/// Empty if the two may be merged.
std::string difference(const Task& a, const Task& b, const std::string& dashes) {
  if (a.content_hash != b.content_hash) {
    return "their inputs differ in the voxels of the images, the mask or the priors";
  }
  const std::map<std::string, std::string> first(a.options.begin(), a.options.end());
  const std::map<std::string, std::string> second(b.options.begin(), b.options.end());
  const auto value_in = [](const auto& options, const std::string& name) {
    return options.contains(name) ? options.at(name) : "none";
  };
  for (const Task* task : {&a, &b}) {
    for (const auto& [name, value] : task->options) {
      if (value_in(first, name) == value_in(second, name)) continue;
      return fmt::format("their options differ, with {} {} and {}", dashes + name, value_in(first, name),
                         value_in(second, name));
    }
  }
  return "";
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  const Task& task = comparison.task;
  Json options = Json::object();
  for (const auto& [name, value] : task.options) options[name] = value;
  Json runs = Json::array();
  for (const Run& run : comparison.runs) runs.push_back(run_json(run));
  Json pairs = Json::array();
  const std::vector<Contender> devices = contenders(comparison);
  for (auto a = devices.begin(); a != devices.end(); ++a) {
    for (auto b = a + 1; b != devices.end(); ++b) {
      const std::optional<std::size_t> differing = labels_differing_between(*a, *b);
      pairs.push_back({{"devices", Json::array({a->name, b->name})},
                       {"labels_differing", differing ? Json(*differing) : Json()}});
    }
  }
  return report::json_text({{"format", 1},
                            {"input",
                             {{"images", task.images},
                              {"size", task.grid.size},
                              {"spacing_mm", task.grid.spacing_mm},
                              {"content_hash", task.content_hash}}},
                            {"options", options},
                            {"between_devices", pairs},
                            {"runs", runs}});
}

Comparison merge_comparisons(const std::vector<std::filesystem::path>& paths, const std::string& dashes) {
  Comparison merged;
  for (const std::filesystem::path& path : paths) {
    const Comparison next = read_comparison(path);
    if (&path == paths.data()) merged.task = next.task;
    if (const std::string reason = difference(merged.task, next.task, dashes); !reason.empty()) {
      throw InputError("cannot_merge",
                       fmt::format("Cannot merge '{}' and '{}': {}. Run the same command on each machine, "
                                   "with the same version of mixel.",
                                   support::text_of(paths.front()), support::text_of(path), reason));
    }
    for (const Run& run : next.runs) {
      const auto is_same = [&](const Run& other) { return run_json(other) == run_json(run); };
      if (std::ranges::none_of(merged.runs, is_same)) merged.runs.push_back(run);
    }
  }
  return merged;
}

}  // namespace mixel::compare
