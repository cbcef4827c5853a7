#include "analysis.hpp"

#include <algorithm>
#include <chrono>

#include "mixel/io/read.hpp"
#include "support/checksum.hpp"

namespace mixel::python {

using Milliseconds = std::chrono::duration<double, std::milli>;

Analysis::Analysis(io::Settings settings, const CancelToken& cancel) : settings_(std::move(settings)) {
  validate(settings_.pipeline.model);
  settings_.pipeline = io::keeping_results_for(settings_.save, settings_.pipeline);
  settings_.save.prefix = "any";
  io::result_files(settings_.save, settings_.pipeline, settings_.counts());  // Refuses what cannot be made.
  subject_ = io::load_subject(settings_.files, settings_.engine.threads, cancel);
  options_ = io::options_for(settings_, subject_);

  // The working folder may change before save() checks that it replaces no input.
  const auto anchor = [](std::filesystem::path& path) { path = path.empty() ? path : absolute(path); };
  std::ranges::for_each(settings_.files.images, anchor);
  std::ranges::for_each(settings_.files.priors, anchor);
  anchor(settings_.files.mask);
  anchor(settings_.files.lesions);
  anchor(settings_.files.corrections);
}

Analysis Analysis::with_corrections(const io::SubjectFiles& files, const CancelToken& cancel) const {
  Analysis corrected = *this;
  io::RunRecord& record = corrected.subject_.record;
  record.started = std::chrono::steady_clock::now();
  if (files.corrections.empty()) return corrected;
  const std::filesystem::path first = "(the first image)";
  io::SubjectFiles own{.images = {first},
                       .in_memory = files.in_memory,
                       .in_memory_from = files.in_memory_from,
                       .corrections = files.corrections};
  // The image's own warnings are in the record already.
  const ImageView view = first_image();
  own.in_memory[first] = {{std::shared_ptr<void>(), view.data}, view.type, geometry()};
  const io::Subject read = io::load_subject(own, settings_.engine.threads, cancel);
  corrected.subject_.corrections = read.corrections;
  record.corrections = read.record.corrections;
  std::ranges::copy(read.record.warnings, std::back_inserter(record.warnings));
  std::ranges::copy(read.record.input_files, std::back_inserter(record.input_files));
  return corrected;
}

void Analysis::run(Engine& engine, const Control& control) {
  adopt(engine.analyse(subject_.input(), options_, control));
}

void Analysis::adopt(Result result) {
  Outcome made{std::move(result)};
  made.statistics = io::statistics_text(settings_.save, settings_.pipeline, subject_.input(), geometry(),
                                        made.result, subject_.record);
  made.reading_ms = subject_.record.stages.front().duration_ms;
  made.total_ms = Milliseconds(std::chrono::steady_clock::now() - subject_.record.started).count();
  outcome_ = std::make_shared<Outcome>(std::move(made));
}

void Analysis::take_outcome(const Analysis& other) {
  if (checksum() != other.checksum()) {
    throw InputError("result_mismatch", "The images have changed since they were segmented.");
  }
  outcome_ = other.outcome_;
  subject_.record.stages.front().duration_ms = outcome_->reading_ms;
}

std::uint64_t Analysis::checksum() const {
  if (!has_inputs()) return checksum_;
  support::Checksum sum;
  const auto add = [&](const io::Volume& volume) {
    const ImageView view = volume.view();
    view.visit([&](const auto* voxels) { sum.add(voxels, view.grid.voxels() * sizeof *voxels); });
    const std::string geometry = volume.geometry().describe();
    sum.add(geometry.data(), geometry.size());
  };
  std::ranges::for_each(subject_.channels, add);
  std::ranges::for_each(subject_.priors, add);
  if (subject_.mask) add(*subject_.mask);
  if (subject_.lesions) add(*subject_.lesions);
  if (subject_.corrections) add(*subject_.corrections);
  return sum.value();
}

std::vector<std::filesystem::path> Analysis::save(const io::Settings& settings,
                                                  const std::filesystem::path& prefix,
                                                  const CancelToken& cancel) const {
  io::SaveOptions save = settings.save;
  save.prefix = io::strip_volume_suffix(prefix).value_or(prefix);
  save.output.cancel = cancel;
  auto outputs = io::result_files(save, settings_.pipeline, settings_.counts());
  io::refuse_to_replace_inputs(settings_.files, outputs);
  io::RunRecord record = subject_.record;
  // The wait for this call is no work.
  record.started = std::chrono::time_point_cast<std::chrono::steady_clock::duration>(
      std::chrono::steady_clock::now() - Milliseconds(outcome_->total_ms));
  io::ResultWriter(save, settings_.pipeline, settings_.counts())
      .write(subject_.input(), geometry(), result(), record);
  return outputs;
}

io::Geometry first_geometry(const io::SubjectFiles& files) {
  io::SubjectFiles first{
      .images = {files.images.at(0)}, .likely_contrast = files.likely_contrast, .in_memory = files.in_memory};
  if (std::error_code absent; !files.series.empty() && is_directory(files.images[0], absent))
    first.series = {files.series[0]};
  return io::load_subject(first).geometry();
}

}  // namespace mixel::python
