#include "mixel/save.hpp"

#include <algorithm>

#include "mixel/io/subject.hpp"
#include "report/file_plan.hpp"
#include "report/result_prefix.hpp"
#include "report/statistics.hpp"
#include "report/trace.hpp"
#include "support/cortex_figures.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"
#include "support/span.hpp"
#include "support/text.hpp"
#include "support/workers.hpp"

namespace mixel::io {
namespace {

using Path = std::filesystem::path;
using report::PlannedFile;

Path statistics_path(const SaveOptions& save) {
  return report::with_prefix(save.prefix, report::statistics_ending);
}

/// Shares the threads among the files that are written at once. Without a cap it hands out twice the cores,
/// so that the last file to finish still has several.
OutputOptions options_per_file(const SaveOptions& save, const std::vector<PlannedFile>& plan) {
  OutputOptions options = save.output;
  const std::size_t workers = options.threads > 0 ? options.threads : support::usable_cores();
  const std::size_t large_files = std::ranges::count_if(plan, &PlannedFile::is_large);
  options.threads = (options.threads > 0 ? workers : 2 * workers) / std::min(workers, large_files);
  return options;
}

/// A thickness that is withheld needs no map.
bool has_thickness_for(const SaveOptions& save, const Anatomy& anatomy, const Result& result) {
  if (!anatomy.thickness) return support::why_no_thickness(result) != nullptr;
  const auto& space = anatomy.standard_space;
  return anatomy.thickness->map.size() == result.grid.voxels() &&
         (!save.standard_space || (space && space->thickness.size() == space->grid.voxels()));
}

bool has_anatomy_for(const SaveOptions& save, const Anatomy& anatomy, const Result& result) {
  const std::size_t voxels = result.grid.voxels();
  const auto& space = anatomy.standard_space;
  const bool has_space = space && space->grid.orientation &&
                         space->fractions.size() == result.classes.size() &&
                         space->modulated.size() == result.classes.size();
  return anatomy.labels.size() == voxels &&
         (!save.wants_parcels() || anatomy.parcel_labels.size() == voxels) &&
         (!save.standard_space || has_space) && (!save.thickness || has_thickness_for(save, anatomy, result));
}

bool has_maps_for(const SaveOptions& save, const Result& result, std::size_t channels) {
  const std::size_t voxels = result.grid.voxels();
  const auto& lesions = result.lesions;
  return (!save.bias || result.bias.size() == channels) &&
         (!(save.corrected || save.for_fmriprep) || result.corrected.size() == channels) &&
         (!save.posteriors || result.posteriors.size() == result.fractions.size()) &&
         (!result.anatomy || has_anatomy_for(save, *result.anatomy, result)) &&
         (!result.unexplained || result.unexplained->mask.size() == voxels) &&
         (!lesions || (lesions->mask.size() == voxels && (!save.filled || lesions->filled.size() == voxels)));
}

/// Of a channel after the first, if the pipeline resampled it.
const VoxelMap* aligned_image(const Result& result, std::size_t channel) {
  if (channel == 0 || channel > result.alignments.size()) return nullptr;
  const VoxelMap& image = result.alignments[channel - 1].image;
  return image.size() == result.grid.voxels() ? &image : nullptr;
}

void check_match(const report::Run& run, std::size_t channels) {
  const Result& result = run.result;
  const auto size = run.geometry.grid().size;
  bool matches = result.grid.size == size && result.labels.size() == result.grid.voxels() &&
                 std::ssize(result.fractions) == run.options.classes && run.input.channels.size() == channels;
  for (std::size_t c = 0; matches && c < channels; ++c) {
    matches = run.input.channels[c].grid.size == size || aligned_image(result, c) != nullptr;
  }
  if (!matches) {
    throw InputError("result_mismatch",
                     "The result does not belong to the images, geometry and options that it is saved with.");
  }
  if (!has_maps_for(run.save, result, channels)) {
    throw InputError("map_not_kept",
                     "The result lacks a map that is to be saved. Make it with io::keeping_maps_for() or "
                     "io::keeping_results_for().");
  }
}

/// Puts the channels that the model saw in place of those given. The views are of what it returns.
std::vector<std::vector<float>> use_aligned_channels(Input& input, const Result& result) {
  std::vector<std::vector<float>> voxels;
  for (std::size_t c = 0; c < input.channels.size(); ++c) {
    if (const VoxelMap* image = aligned_image(result, c)) {
      input.channels[c] = ImageView(voxels.emplace_back(image->to_vector()).data(), result.grid);
    }
  }
  return voxels;
}

/// What Engine::segment does, in the pipeline's terms.
PipelineOptions as_pipeline(const Options& options) {
  return {.model = options, .contrast = options.contrast, .use_atlas = false, .align = false};
}

/// Adds what the pipeline decided.
RunRecord completed(RunRecord record, const Input& input, const PipelineOptions& options,
                    const Result& result) {
  if (!input.mask) record.mask = result.extracted || options.mask == MaskMode::brain ? "auto" : "nonzero";
  if (input.lesions && record.lesions.empty()) record.lesions = "given";
  if (input.corrections && record.corrections.empty()) record.corrections = "given";
  for (const Notice& notice : all_notices(record, result)) {
    if (notice.level == Notice::Level::note) record.notes.push_back(notice.message);
  }
  return record;
}

/// With the contrast that was found.
Options model_of(const PipelineOptions& options, const Result& result) {
  Options model = options.model;
  if (!result.contrasts.empty()) model.contrast = result.contrasts.front();
  return model;
}

/// sMRIPrep copies the reference's sform over a qform that differs, and leaves the maps' headers alone. So
/// the files that are meant for it hold the same matrix in both.
Geometry geometry_of_files(const SaveOptions& save, const Geometry& scan) {
  return save.for_fmriprep && !scan.is_from_dicom() ? Geometry(scan.grid().size, scan.affine()) : scan;
}

}  // namespace

std::vector<Notice> all_notices(const RunRecord& record, const Result& result) {
  std::vector<Notice> notices = record.notices;
  for (const Notice& notice : result.notices) {
    if (std::ranges::count(record.notices, notice.code, &Notice::code) == 0) notices.push_back(notice);
  }
  return notices;
}

Options keeping_maps_for(const SaveOptions& save, Options options) {
  options.keep_bias |= save.bias || save.report;
  options.keep_corrected |= save.corrected || save.for_fmriprep;
  options.keep_posteriors |= save.posteriors;
  return options;
}

PipelineOptions keeping_results_for(const SaveOptions& save, PipelineOptions options) {
  options.model = keeping_maps_for(save, options.model);
  options.keep_parcels |= save.wants_parcels();
  options.keep_thickness |= save.thickness;
  options.keep_standard_space |= save.standard_space;
  options.keep_filled |= save.filled;
  return options;
}

std::vector<Path> result_files(const SaveOptions& save, const Options& options, std::size_t channels) {
  return result_files(save, as_pipeline(options), {.channels = channels});
}

std::vector<Path> result_files(const SaveOptions& save, const PipelineOptions& options,
                               const InputCounts& counts) {
  const Path name = save.prefix.filename();
  if (name.empty() || name == "." || name == "..") {
    throw InputError("prefix_is_folder", "The output prefix '" + support::text_of(save.prefix) +
                                             "' names a folder. Add the start of the file names, as in '" +
                                             support::text_of(save.prefix / "sub-01") + "'.");
  }
  std::vector<Path> paths;
  for (const PlannedFile& file : report::plan_files(save, options, counts)) paths.push_back(file.path);
  if (!save.trace.empty()) paths.push_back(save.trace);
  // Last, so that whoever finds the statistics finds the rest.
  paths.push_back(statistics_path(save));
  for (const Path& path : paths) {
    if (!support::text_of(path).ends_with(report::corrections_ending)) continue;
    throw InputError("bad_output_name",
                     support::in_quotes(path) + " is a name that is kept for corrections. Choose another.");
  }
  return paths;
}

std::string statistics_text(const SaveOptions& save, const PipelineOptions& options, const Input& input,
                            const Geometry& geometry, const Result& result, const RunRecord& record) {
  return report::statistics_json({input, geometry, model_of(options, result), result, save,
                                  completed(record, input, options, result), &options},
                                 support::span_since(std::chrono::steady_clock::now(), "write"));
}

ResultWriter::ResultWriter(SaveOptions save, const Options& options, std::size_t channels)
    : ResultWriter(std::move(save), as_pipeline(options), {.channels = channels}, /*analysed=*/false) {}

ResultWriter::ResultWriter(SaveOptions save, PipelineOptions options, const InputCounts& counts)
    : ResultWriter(std::move(save), std::move(options), counts, /*analysed=*/true) {}

ResultWriter::ResultWriter(SaveOptions save, PipelineOptions options, const InputCounts& counts,
                           bool analysed)
    : save_(std::move(save)),
      options_(std::move(options)),
      counts_(counts),
      analysed_(analysed),
      files_(result_files(save_, options_, counts),
             options_per_file(save_, report::plan_files(save_, options_, counts))) {}

std::vector<Path> ResultWriter::files_to_remove(const std::vector<Path>& inputs) const {
  const std::vector<Path> outputs = result_files(save_, options_, counts_);
  refuse_to_replace_inputs({.images = inputs}, outputs);
  std::vector<Path> spared = inputs;
  spared.push_back(save_.trace);
  std::vector<Path> stale = earlier_files(save_.prefix, spared);
  std::erase_if(stale, [&](const Path& file) { return std::ranges::count(outputs, file) > 0; });
  if (!stale.empty() && !save_.output.overwrite) {
    throw InputError("output_exists", support::in_quotes(stale.front()) +
                                          " is named as an output of this prefix, and would be removed "
                                          "because it is no part of the new result.");
  }
  return stale;
}

void ResultWriter::check(const std::vector<Path>& inputs) const { files_to_remove(inputs); }

void ResultWriter::write(const Input& input, const Geometry& geometry, const Result& result,
                         const RunRecord& record) {
  stage(input, geometry, result, record);
  commit();
}

void ResultWriter::stage(const Input& input, const Geometry& geometry, const Result& result,
                         const RunRecord& record) {
  const auto started = std::chrono::steady_clock::now();
  const Options model = analysed_ ? model_of(options_, result) : options_.model;
  const RunRecord whole_record = analysed_ ? completed(record, input, options_, result) : record;
  Input shown = input;
  const Geometry placed = geometry_of_files(save_, geometry);
  const report::Run run{shown, placed, model, result, save_, whole_record, analysed_ ? &options_ : nullptr};
  check_match(run, counts_.channels);
  for (const Path& file : files_to_remove(record.input_files)) files_.remove(file);
  // Only the report looks at the images.
  const auto aligned_voxels =
      save_.report ? use_aligned_channels(shown, result) : std::vector<std::vector<float>>();

  const std::vector<PlannedFile> plan = report::plan_files(save_, options_, counts_);
  std::vector<Span> spans(plan.size());
  support::parallel_for(plan.size(), save_.output.threads, [&](std::size_t i) {
    const PlannedFile& file = plan[i];
    const auto start = std::chrono::steady_clock::now();
    file.is_in(result) ? file.write(files_, file.path, run) : files_.leave_out(file.path);
    if (file.is_in(result) && file.is_large())
      spans[i] = support::span_since(start, support::text_of(file.path.filename()));
  });
  std::erase_if(spans, [](const Span& span) { return span.name.empty(); });
  spans.push_back(support::span_since(started, "write"));
  files_.write_text(statistics_path(save_), report::statistics_json(run, spans.back()));
  if (!save_.trace.empty()) {
    spans.insert(spans.end(), record.stages.begin(), record.stages.end());
    spans.insert(spans.end(), result.profile.spans.begin(), result.profile.spans.end());
    files_.write_text(save_.trace, report::trace_json(std::move(spans), result.device.name));
  }
}

}  // namespace mixel::io
