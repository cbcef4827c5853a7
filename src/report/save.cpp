#include "mixel/save.hpp"

#include <algorithm>
#include <functional>

#include "report/segmentation_page.hpp"
#include "report/statistics.hpp"
#include "report/trace.hpp"
#include "support/class_name.hpp"
#include "support/platform.hpp"
#include "support/span.hpp"
#include "support/workers.hpp"

namespace mixel::io {
namespace {

using Path = std::filesystem::path;

/// A file that takes long enough to be written beside the others.
struct LargeFile {
  Path path;
  std::function<void(OutputSet&, const Path&, const report::Run&)> write;
};

Path with_prefix(const SaveOptions& save, const std::string& ending) {
  return Path(save.prefix) += '_' + ending;
}
Path statistics_path(const SaveOptions& save) { return with_prefix(save, "stats.json"); }
Path label_table_path(const SaveOptions& save) { return with_prefix(save, "dseg.tsv"); }

std::string label_entity(int k, const Options& options) {
  return "label-" + support::class_name(k, options.classes);
}

std::string channel_suffix(std::size_t channel, const Options& options) {
  if (channel > 0) return "ch" + std::to_string(channel + 1);
  return support::bids_suffix(options.contrast);
}

void write_report(OutputSet& files, const Path& path, const report::Run& run) {
  files.write_text(path, report::segmentation_page(run));
}

void write_labels(OutputSet& files, const Path& path, const report::Run& run) {
  files.write_volume(path, ImageView(run.result.labels.data(), run.result.grid), run.geometry);
}

void write_mask(OutputSet& files, const Path& path, const report::Run& run) {
  std::vector<std::uint8_t> mask(run.result.labels.size());
  std::ranges::transform(run.result.labels, mask.begin(), [](std::uint8_t label) { return label != 0; });
  files.write_volume(path, ImageView(mask.data(), run.result.grid), run.geometry);
}

/// The slowest come first, so that the threads finish together.
std::vector<LargeFile> large_files(const SaveOptions& save, const Options& options, std::size_t channels) {
  std::vector<LargeFile> list;
  const auto add_map = [&](const std::string& name, std::vector<VoxelMap> Result::*maps, std::size_t index) {
    list.push_back({with_prefix(save, name + ".nii.gz"),
                    [=](OutputSet& files, const Path& path, const report::Run& run) {
                      files.write_volume(path, (run.result.*maps).at(index), run.geometry);
                    }});
  };
  if (save.report) list.push_back({with_prefix(save, "report.html"), write_report});
  for (std::size_t c = 0; c < channels; ++c) {
    if (save.corrected) add_map("desc-preproc_" + channel_suffix(c, options), &Result::corrected, c);
    if (save.bias) add_map("desc-biasfield_" + channel_suffix(c, options), &Result::bias, c);
  }
  for (int k = 0; k < options.classes; ++k) {
    add_map(label_entity(k, options) + "_probseg", &Result::fractions, k);
    if (save.posteriors)
      add_map(label_entity(k, options) + "_desc-posterior_probseg", &Result::posteriors, k);
  }
  list.push_back({with_prefix(save, "dseg.nii.gz"), write_labels});
  if (save.mask) list.push_back({with_prefix(save, "desc-brain_mask.nii.gz"), write_mask});
  return list;
}

/// Shares the threads among the files that are written at once. Without a cap it hands out twice the cores,
/// so that the last file to finish still has several.
OutputOptions options_per_file(const SaveOptions& save, std::size_t file_count) {
  OutputOptions options = save.output;
  const std::size_t workers = options.threads > 0 ? options.threads : support::usable_cores();
  options.threads = (options.threads > 0 ? workers : 2 * workers) / std::min(workers, file_count);
  return options;
}

void check_match(const report::Run& run, std::size_t channels) {
  const Result& result = run.result;
  const auto size = run.geometry.grid().size;
  const auto classes = static_cast<std::size_t>(run.options.classes);
  const auto on_grid = [&](const ImageView& image) { return image.grid.size == size; };
  if (result.grid.size != size || result.labels.size() != result.grid.voxels() ||
      result.fractions.size() != classes || run.input.channels.size() != channels ||
      !std::ranges::all_of(run.input.channels, on_grid)) {
    throw InputError("The result does not belong to the images, geometry and options that it is saved with.");
  }
  if ((run.save.bias && result.bias.size() != channels) ||
      (run.save.corrected && result.corrected.size() != channels) ||
      (run.save.posteriors && result.posteriors.size() != classes)) {
    throw InputError("The result lacks a map that is to be saved. Segment with io::keeping_maps_for().");
  }
}

/// What Engine::segment does, in the pipeline's terms.
PipelineOptions as_pipeline(const Options& options) {
  return {.model = options, .contrast = options.contrast, .use_atlas = false, .align = false};
}

/// With the contrast that names the files.
Options model_of(const PipelineOptions& options) {
  Options model = options.model;
  model.contrast = options.contrast.value_or(Contrast::t1);
  return model;
}

/// Adds what the pipeline decided.
RunRecord completed(RunRecord record, const Input& input, const PipelineOptions& options,
                    const Result& result) {
  const bool analysed = !result.contrasts.empty();
  if (analysed && !input.mask)
    record.mask = result.extracted || options.mask == MaskMode::brain ? "auto" : "nonzero";
  for (const Notice& notice : result.notices) {
    if (notice.level == Notice::Level::note) record.notes.push_back(notice.message);
  }
  return record;
}

}  // namespace

Options keeping_maps_for(const SaveOptions& save, Options options) {
  options.keep_bias |= save.bias || save.report;
  options.keep_corrected |= save.corrected;
  options.keep_posteriors |= save.posteriors;
  return options;
}

std::vector<Path> result_files(const SaveOptions& save, const Options& options, std::size_t channels) {
  const Path name = save.prefix.filename();
  if (name.empty() || name == "." || name == "..") {
    throw InputError("The output prefix '" + save.prefix.string() +
                     "' names a folder. Add the start of the file names, as in '" +
                     (save.prefix / "sub-01").string() + "'.");
  }
  std::vector<Path> paths;
  for (const LargeFile& file : large_files(save, options, channels)) paths.push_back(file.path);
  paths.push_back(label_table_path(save));
  if (!save.trace.empty()) paths.push_back(save.trace);
  // Last, so that whoever finds the statistics finds the rest.
  paths.push_back(statistics_path(save));
  return paths;
}

PipelineOptions keeping_results_for(const SaveOptions& save, PipelineOptions options) {
  options.model = keeping_maps_for(save, options.model);
  return options;
}

std::vector<Path> result_files(const SaveOptions& save, const PipelineOptions& options,
                               const InputCounts& counts) {
  return result_files(save, model_of(options), counts.channels);
}

ResultWriter::ResultWriter(SaveOptions save, Options options, std::size_t channels)
    : ResultWriter(std::move(save), as_pipeline(options), {.channels = channels}) {}

ResultWriter::ResultWriter(SaveOptions save, PipelineOptions options, const InputCounts& counts)
    : save_(std::move(save)),
      options_(std::move(options)),
      counts_(counts),
      files_(result_files(save_, options_, counts),
             options_per_file(save_, large_files(save_, model_of(options_), counts.channels).size())) {}

void ResultWriter::write(const Input& input, const Geometry& geometry, const Result& result,
                         const RunRecord& record) {
  const auto started = std::chrono::steady_clock::now();
  const Options model = model_of(options_);
  const RunRecord whole_record = completed(record, input, options_, result);
  const report::Run run{input, geometry, model, result, save_, whole_record, &options_};
  check_match(run, counts_.channels);

  const std::vector<LargeFile> large = large_files(save_, model, counts_.channels);
  std::vector<Span> spans(large.size());
  support::parallel_for(large.size(), save_.output.threads, [&](std::size_t i) {
    const auto start = std::chrono::steady_clock::now();
    large[i].write(files_, large[i].path, run);
    spans[i] = support::span_since(start, large[i].path.filename().string());
  });
  files_.write_text(label_table_path(save_), report::label_table(result));
  spans.push_back(support::span_since(started, "write"));
  files_.write_text(statistics_path(save_), report::statistics_json(run, spans.back()));
  if (!save_.trace.empty()) {
    spans.insert(spans.end(), record.stages.begin(), record.stages.end());
    spans.insert(spans.end(), result.profile.spans.begin(), result.profile.spans.end());
    files_.write_text(save_.trace, report::trace_json(std::move(spans), result.device.name));
  }
  files_.commit();
}

}  // namespace mixel::io
