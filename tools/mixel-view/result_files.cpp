#include "result_files.hpp"

#include <algorithm>

#include "mixel/io/read.hpp"
#include "mixel/load.hpp"
#include "saved_settings.hpp"
#include "support/path_text.hpp"

namespace mixel::view {
namespace {

namespace fs = std::filesystem;

io::InputCounts counts_of(const Scan& scan) { return io::Settings{.files = scan.files}.counts(); }

bool is_present(const fs::path& file) {
  std::error_code left_to_the_writer;
  return fs::exists(file, left_to_the_writer);
}

/// Whether the result looks as if it had been made with these corrections.
bool follows(const Result& result, const Labels& corrections) {
  std::size_t count = 0;
  const Labels& structures = result.anatomy.value().labels;
  for (std::size_t voxel = 0; voxel < corrections.size(); ++voxel) {
    const std::uint8_t code = corrections[voxel];
    if (code == uncorrected) continue;
    if (structures[voxel] != (code == not_brain ? 0 : code)) return false;
    ++count;
  }
  return count == result.corrected_voxels.value_or(0);
}

/// Adds what a refit needs. Throws InputError if that is not to be had.
void read_recipe(SavedResult& saved, const CancelToken& cancel) {
  Segmentation& done = saved.done;
  const std::optional<io::BatchScan>& in_batch = saved.source.batch_scan;
  const io::Settings settings =
      in_batch ? io::batch_settings(*in_batch) : saved_settings(saved.source.prefix, done.scan->files);
  done.request = {.options = settings.pipeline, .outputs = settings.save};
  if (settings.files.corrections.empty()) {
    if (done.result.corrected_voxels.value_or(0) == 0) return;
    throw InputError("It was made with corrections that are not beside it. Copy them to '" +
                     support::text_of(io::corrections_file(saved.source.prefix)) + "'.");
  }
  const io::Volume stored = io::read_volume(settings.files.corrections, {.cancel = cancel});
  saved.corrections =
      std::make_shared<const Labels>(corrections_on(done.result.grid, stored.view(), settings.pipeline));
  if (follows(done.result, *saved.corrections)) done.corrections = saved.corrections;
}

}  // namespace

SavedResult read_result(const std::shared_ptr<const Scan>& scan, const Destination& source,
                        const CancelToken& cancel) {
  SavedResult saved{.done = {.scan = scan,
                             .result = io::load_result(source.prefix, scan->subject, cancel),
                             .loaded_from = source.prefix},
                    .source = {prefix_of(source.prefix), source.batch_scan}};
  saved.done.unpack_for_painting();
  try {
    if (saved.done.result.anatomy) read_recipe(saved, cancel);
  } catch (const InputError& error) {
    // The result can still be looked at.
    saved.obstacle = std::string("This saved result cannot be corrected. ") + error.what();
  }
  return saved;
}

io::SaveOptions outputs_of(const Segmentation& done, const fs::path& prefix) {
  io::SaveOptions files = done.request.outputs.value_or(
      io::SaveOptions{.mask = done.result.extracted, .thickness = done.request.options.keep_thickness});
  files.prefix = prefix;
  return files;
}

std::optional<fs::path> file_in_the_way(const Segmentation& done, const io::SaveOptions& files,
                                        bool with_corrections, bool is_its_own) {
  const std::vector<fs::path> inputs = done.scan->files.paths();
  std::vector<fs::path> outputs = io::result_files(files, done.request.options, counts_of(*done.scan));
  if (with_corrections) outputs.push_back(io::corrections_file(files.prefix));
  std::optional<fs::path> found;
  for (const fs::path& file : io::earlier_files(files.prefix, inputs)) {
    if (std::ranges::count(outputs, file) == 0) found = file;
  }
  for (const fs::path& file : outputs) {
    std::error_code left_to_the_writer;
    if (std::ranges::any_of(
            inputs, [&](const fs::path& input) { return fs::equivalent(file, input, left_to_the_writer); })) {
      throw InputError("Saving would replace the open image, '" + support::text_of(file) +
                       "'. Choose another name.");
    }
    if (!is_its_own && is_present(file)) found = file;
  }
  return found;
}

void write_result(const Segmentation& done, const io::Subject& subject, const io::SaveOptions& files) {
  io::RunRecord record = done.record;
  record.corrections = subject.record.corrections;
  record.input_files = subject.record.input_files;
  // The time until the user chose to save is no part of the total.
  record.started = std::chrono::steady_clock::now() - done.took;
  io::ResultWriter(files, done.request.options, counts_of(*done.scan))
      .write(subject.input(), subject.geometry(), done.result, record);
}

}  // namespace mixel::view
